/* The first launch of a process, from a ready context until the kernel has run. Each sample is a
 * new process, and the kinds alternate. */
#include <dlfcn.h>
#include <math.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ahead.kl.h"
#include "bench.h"

enum {
    ROUNDS = 15,
    LARGEST_CUBIN = 1 << 20
};
typedef enum kind {
    BARE_COMPILE,
    BARE_CUBIN,
    FIRST_EVER,
    SECOND_PROCESS,
    WITHOUT_WISDOM,
    EMBEDDED,
    BARE_IN_MEMORY,
    KINDS
} kind;

static char cubin[LARGEST_CUBIN];

static void (*nvrtc_entry(const char *name))(void) {
    static void *library;
    char file[32];
    snprintf(file, sizeof file, "libnvrtc.so.%d", CUDA_VERSION / 1000);
    MUST(!(library = library ? library : dlopen(file, RTLD_LAZY)));
    void *address = dlsym(library, name);
    void (*function)(void);
    memcpy(&function, &address, sizeof function);
    return function;
}

#define NVRTC(name) ((__typeof__(name) *)nvrtc_entry(#name))

static size_t compile(const char *source, int capability) {
    nvrtcProgram program;
    char architecture[32];
    size_t size;
    snprintf(architecture, sizeof architecture, "-arch=sm_%d", capability);
    const char *options[] = {architecture, "--no-cache"};
    MUST(NVRTC(nvrtcCreateProgram)(&program, source, "bench.cu", 0, NULL, NULL));
    MUST(NVRTC(nvrtcAddNameExpression)(program, "&count<1>"));
    MUST(NVRTC(nvrtcCompileProgram)(program, CUDA_VERSION >= 12090 ? 2 : 1, options));
    MUST(NVRTC(nvrtcGetCUBINSize)(program, &size) || size > sizeof cubin);
    MUST(NVRTC(nvrtcGetCUBIN)(program, cubin));
    return size;
}

static void transfer_cubin(const char *mode, size_t size) {
    FILE *file = fopen("bare.cubin", mode);
    MUST(!file || !(*mode == 'r' ? fread(cubin, 1, size, file) : fwrite(cubin, 1, size, file)) ||
         fclose(file));
}

/* Uses the driver alone before the clock starts, so that all of libkl's start-up counts. */
static double sample(kind which, const char *source) {
    CUcontext context;
    CUdeviceptr out = 0;
    CUmodule module;
    CUfunction function;
    int major;
    int minor;
    int n = 3; /* its record has the default's code */
    MUST(DRIVER(cuInit)(0) ? KL_ERROR_NO_DEVICE : KL_OK);
    MUST(DRIVER(cuDevicePrimaryCtxRetain)(&context, 0) || DRIVER(cuCtxSetCurrent)(context) ||
         DRIVER(cuMemAlloc)(&out, 1024));
    MUST(DRIVER(cuDeviceGetAttribute)(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0));
    MUST(DRIVER(cuDeviceGetAttribute)(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0));
    __typeof__(cuModuleLoadData) *load = DRIVER(cuModuleLoadData);
    __typeof__(cuModuleGetFunction) *find = DRIVER(cuModuleGetFunction);
    __typeof__(cuLaunchKernel) *launch = DRIVER(cuLaunchKernel);
    __typeof__(cuStreamSynchronize) *await = DRIVER(cuStreamSynchronize);
    size_t size = 0;
    kl_status status = KL_OK;
    if (which == BARE_IN_MEMORY)
        transfer_cubin("rb", sizeof cubin);

    double start = now_ns();
    if (which == BARE_CUBIN)
        transfer_cubin("rb", sizeof cubin);
    if (which == BARE_COMPILE)
        size = compile(source, 10 * major + minor);
    if (which == BARE_COMPILE || which == BARE_CUBIN || which == BARE_IN_MEMORY)
        MUST(load(&module, cubin) || find(&function, module, "_Z5countILi1EEviPi") ||
             launch(function, 1, 1, 1, 256, 1, 1, 0, NULL, (void *[]){&n, &out}, NULL));
    else if (which == EMBEDDED)
        status = kl_launch_count_ahead(NULL, n, (int *)out);
    else
        status = kl_launch_count(NULL, n, (int *)out);
    MUST(await(NULL));
    double ms = (now_ns() - start) / 1e6;

    /* Strict mode refuses a GPU for which nothing is embedded. */
    if (status == KL_ERROR_STRICT)
        return NAN;
    MUST(status);
    if (size)
        transfer_cubin("wb", size);
    return ms;
}

static double in_new_process(kind which) {
    char command[64];
    char line[32] = "";
    snprintf(command, sizeof command, "/proc/%d/exe %d", (int)getpid(), (int)which);
    FILE *child = popen(command, "r");
    MUST(!child);
    bool answered = fgets(line, sizeof line, child) != NULL;
    int status = pclose(child);
    if (!answered || status != 0)
        exit(WIFEXITED(status) ? WEXITSTATUS(status) : 1);
    return strtod(line, NULL);
}

int main(int argc, char **argv) {
    static const char source[] = "template <int ITEMS> __global__ void count(int n, int *out) {"
                                 "int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n && i < "
                                 "256) out[i] = i * ITEMS; }";
    if (argc > 1) {
        printf("%f\n", sample((kind)strtol(argv[1], NULL, 10), source));
        return 0;
    }
    enter_bench_folder();
    double times[KINDS][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        char cache[32];
        snprintf(cache, sizeof cache, "cache%d", round);
        setenv("KERNEL_LAUNCHER_CACHE", cache, 1);
        for (kind which = 0; which < KINDS; which++) {
            MUST(which == WITHOUT_WISDOM && rename("count.wisdom", "aside"));
            setenv("KERNEL_LAUNCHER_STRICT", which == EMBEDDED ? "1" : "0", 1);
            times[which][round] = in_new_process(which);
            MUST(which == WITHOUT_WISDOM && rename("aside", "count.wisdom"));
        }
    }
    double ms[KINDS];
    for (kind which = 0; which < KINDS; which++)
        ms[which] = median(times[which], ROUNDS);
    printf("first launch ever: %.2f ms, %.2fx a bare compile, load and launch (%.2f ms)\n",
           ms[FIRST_EVER], ms[FIRST_EVER] / ms[BARE_COMPILE], ms[BARE_COMPILE]);
    for (kind which = SECOND_PROCESS; which <= WITHOUT_WISDOM; which++)
        printf("first launch in a second process, %s records: %.3f ms, %.2fx a bare load and "
               "launch (%.3f ms)\n",
               which == SECOND_PROCESS ? "30" : "no", ms[which], ms[which] / ms[BARE_CUBIN],
               ms[BARE_CUBIN]);
    printf("first launch ever, 30 records and the cubins embedded: %.3f ms, %.2fx a bare load and "
           "launch (%.3f ms), %.2fx one whose file was read before (%.3f ms)\n",
           ms[EMBEDDED], ms[EMBEDDED] / ms[BARE_CUBIN], ms[BARE_CUBIN],
           ms[EMBEDDED] / ms[BARE_IN_MEMORY], ms[BARE_IN_MEMORY]);
    return 0;
}
