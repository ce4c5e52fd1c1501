#include "launch/addons.h"

#include "base/log.h"
#include "base/settings.h"
#include "kl/parallel_for.h"

#define ABSENT(what)                                                                               \
    KLI_FAIL(KL_ERROR_UNSUPPORTED,                                                                 \
             "%s is an add-on, and this libkl was built with -DKLGEN_ADDONS=OFF", what)

#if KLI_ADDONS
extern const kli_addon kli_auto_addon, kli_background_addon, kli_host_addon, kli_intercept_addon,
    kli_record_addon;
extern const kli_backend kli_nvcc_backend;
void kli_for_each_in_parallel(size_t count, void (*work)(size_t index, void *user), void *user);
static const kli_addon compiling = {.nvcc = &kli_nvcc_backend, .spread = kli_for_each_in_parallel};
static const kli_addon *const addons[] = {&kli_host_addon,
                                          &kli_record_addon,
                                          &kli_auto_addon,
                                          &kli_intercept_addon,
                                          &kli_background_addon,
                                          &compiling,
                                          NULL};
#else
static const kli_addon *const addons[] = {NULL};

kl_status kl_kernel_capture_next(kl_kernel *kernel) {
    (void)kernel;
    return ABSENT("capturing");
}

kl_status kl_loop_launch(kl_loop *loop, const kl_policy *policy, int64_t begin, int64_t end,
                         const char *const *captures, kl_arg *args, size_t count) {
    (void)loop, (void)policy, (void)begin, (void)end, (void)captures, (void)args, (void)count;
    return ABSENT("KL_PARALLEL_FOR on a device");
}

kl_status kl_shape_build(const kl_shape_request *request, kl_shape *shape) {
    (void)request, (void)shape;
    return ABSENT("the shape builder");
}

kl_status kl_shape_for_items(kl_kernel *kernel, const kl_policy *policy, const kl_arg *args,
                             size_t count, int64_t items, kl_shape *shape) {
    (void)kernel, (void)policy, (void)args, (void)count, (void)items;
    return kl_shape_build(NULL, shape);
}
#endif

const kli_addon *kli_find_addon(size_t member, const char *what) {
    for (const kli_addon *const *addon = addons; *addon; addon++)
        if (memcmp((const char *)*addon + member, &(void *){NULL}, sizeof(void *)) != 0)
            return *addon;
    if (what)
        (void)ABSENT(what);
    return NULL;
}

const kl_policy kli_default_policy;
atomic_bool kli_awaits_idle;

enum {
    LOCATION_BITS = 0x7f,
    WATCHES = 0x80
};

/* Kept beside the settings' version, so that a warm call does not take their lock. */
static unsigned settings_in_brief(void) {
    static _Atomic uint64_t known;
    uint64_t version = kli_settings_version;
    uint64_t packed = known;
    if (packed >> 8 != version) {
        bool watches = kli_setting(KLI_CAPTURE).is_on || kli_setting(KLI_CAPTURE_FORCE).is_on ||
                       kli_setting(KLI_PROFILE).is_on;
        known = packed = version << 8 | (watches ? WATCHES : 0) |
                         (kli_setting(KLI_LOCATION).number & LOCATION_BITS);
    }
    return packed & UINT8_MAX;
}

KLI_COLD static kl_status need_watcher(const kli_addon **watcher) {
    return (*watcher = KLI_ADDON(watch, "capturing and profiling")) ? KL_OK : KL_ERROR_UNSUPPORTED;
}

kl_status kli_find_watcher(const kl_kernel *kernel, const kli_addon **watcher) {
    *watcher = NULL;
    return kernel->watched || (settings_in_brief() & WATCHES) ? need_watcher(watcher) : KL_OK;
}

static kl_status configure_watching(kli_variable setting, const char *text) {
    KLI_SCRATCH(arena);
    if (kli_variable_parse(&arena, setting, text).is_on)
        KLI_TRY(need_watcher(&(const kli_addon *){NULL}));
    return kli_setting_replace(setting, text);
}

kl_status kl_configure_capture(const char *patterns) {
    return configure_watching(KLI_CAPTURE, patterns);
}

kl_status kl_configure_capture_force(const char *patterns) {
    return configure_watching(KLI_CAPTURE_FORCE, patterns);
}

kl_status kl_configure_profile(const char *on_or_folder) {
    return configure_watching(KLI_PROFILE, on_or_folder);
}

KLI_COLD static kl_location automatic_location(void) {
    static _Atomic kl_location chosen;
    if (chosen == KL_LOCATION_DEFAULT) {
        bool has_gpu = kli_gpu_backend.count_devices(&(int){0}) == KL_OK;
        if (atomic_exchange(&chosen, has_gpu ? KL_LOCATION_DEVICE : KL_LOCATION_HOST) ==
            KL_LOCATION_DEFAULT)
            kli_log(kli_first_notice(), "location auto: running on the %s%s",
                    has_gpu ? "device" : "host: ", has_gpu ? "" : kl_last_error());
    }
    return chosen;
}

static kl_location settle_location(kl_location location) {
    if (location == KL_LOCATION_DEFAULT)
        location = settings_in_brief() & LOCATION_BITS;
    if (location == KL_LOCATION_AUTO)
        return automatic_location();
    return location == KL_LOCATION_HOST ? location : KL_LOCATION_DEVICE;
}

kl_status kli_find_backend(kl_location location, const kli_backend **backend) {
    *backend = &kli_gpu_backend;
    if (settle_location(location) == KL_LOCATION_DEVICE)
        return KL_OK;
    const kli_addon *host = KLI_ADDON(backend, "the host location");
    *backend = host ? host->backend : NULL;
    return host ? KL_OK : KL_ERROR_UNSUPPORTED;
}

kl_location kl_policy_location(const kl_policy *policy) {
    return settle_location(policy ? policy->location : KL_LOCATION_DEFAULT);
}

const kl_policy *kl_per_thread_policy(const kl_policy *policy) {
    static _Thread_local kl_policy copy;
    if (policy != &copy)
        copy = policy ? *policy : kli_default_policy;
    copy.stream = kl_per_thread_stream(copy.stream);
    return &copy;
}
