#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

#include "base/lock.h"
#include "cuda/functions.h"

kli_driver kli_cu;
atomic_bool kli_driver_ready;

typedef CUresult (*get_address)(const char *, void **, int, cuuint64_t, void *);

void kli_driver_explain(CUresult result, const char *function) {
    const char *name = NULL;
    const char *text = NULL;
    kli_cu.GetErrorName(result, &name);
    kli_cu.GetErrorString(result, &text);
    /* By then the driver does not even name its errors. */
    if (result == CUDA_ERROR_DEINITIALIZED) {
        name = "CUDA_ERROR_DEINITIALIZED";
        text = "the program is exiting, and the driver has shut down";
    }
    kli_set_error("%s failed: %s (%s)", function, text ? text : "unknown error",
                  name ? name : "no name");
}

/* The driver knows a function by its name without _v2, and picks by the version. */
static bool fill_slot(get_address get, const char *name, int version, size_t offset) {
    char stem[64] = "";
    void *address = NULL;
    memcpy(stem, name, strcspn(name, "_"));
    if (get(stem, &address, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, NULL) != CUDA_SUCCESS)
        address = NULL;
    memcpy((char *)&kli_cu + offset, &address, sizeof address);
    return address != NULL;
}

static kl_status bind_functions(void) {
#define ENTRY(name, version, ...) {"cu" #name, version, offsetof(kli_driver, name)},
    static const struct entry {
        const char *name;
        int version;
        size_t offset;
    } entries[] = {KLI_DRIVER_FUNCTIONS(ENTRY)};

    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return KLI_FAIL(KL_ERROR_NO_DEVICE,
                        "no NVIDIA driver, so no GPU to launch on (%s); "
                        "KERNEL_LAUNCHER_LOCATION=host runs kernels on the CPU",
                        dlerror());
    get_address get;
    void *address = dlsym(library, "cuGetProcAddress_v2");
    memcpy(&get, &address, sizeof get);
    if (!address)
        return KLI_FAIL(KL_ERROR_NO_DEVICE, "the NVIDIA driver is older than CUDA 12.0");
    if (get("cuInit", &address, 12000, 0, NULL) == CUDA_ERROR_STUB_LIBRARY)
        return KLI_FAIL(KL_ERROR_NO_DEVICE,
                        "libcuda.so.1 is the toolkit's stub, not a driver; take "
                        "its 'stubs' folder out of LD_LIBRARY_PATH");
    const struct entry *e = entries;
    for (; e->version == 12000; e++)
        if (!fill_slot(get, e->name, e->version, e->offset))
            return KLI_FAIL(KL_ERROR_NO_DEVICE, "the NVIDIA driver lacks %s", e->name);
    KLI_TRY(KLI_CU(DriverGetVersion, &kli_cu.version));
    /* Asked for a later version, a driver would give an earlier signature. */
    for (; e < entries + KLI_COUNT(entries) && e->version <= kli_cu.version; e++)
        fill_slot(get, e->name, e->version, e->offset);
    return KL_OK;
}

KLI_COLD kl_status kli_driver_open(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    KLI_HOLD(&lock);
    if (kli_driver_ready)
        return KL_OK;
    KLI_TRY(bind_functions());
    if (KLI_CU(Init, 0) != KL_OK)
        return KLI_FAIL(KL_ERROR_NO_DEVICE, "no usable GPU: %s", kl_last_error());
    KLI_TRY(KLI_CU(DeviceGetCount, &kli_cu.device_count));
    if (kli_cu.device_count == 0)
        return KLI_FAIL(KL_ERROR_NO_DEVICE, "the NVIDIA driver sees no GPU");
    kli_driver_ready = true;
    return KL_OK;
}

kl_status kli_gpu_count_devices(int *count) {
    KLI_TRY(kli_driver_load());
    *count = kli_cu.device_count;
    return KL_OK;
}
