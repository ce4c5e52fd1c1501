#include "launch/policy.h"

#include <string.h>

#include "addons/host/host.h"
#include "base/log.h"
#include "base/settings.h"

enum {
    LARGEST_STRUCT = 4096
};

const kl_policy kli_default_policy = {.size = sizeof(kl_policy)};

kl_status kli_read_struct(const char *name, const void *given, size_t first_size, void *own,
                          size_t own_size) {
    if (!given)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "the %s is NULL", name);
    size_t size = *(const size_t *)given;
    size = size ? size : first_size;
    if (size < first_size || size > LARGEST_STRUCT)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "%s.size is %zu; set it to sizeof(%s)", name, size,
                        name);
    for (size_t i = own_size; i < size; i++)
        if (((const char *)given)[i])
            return KLI_FAIL(KL_ERROR_UNSUPPORTED,
                            "the %s sets a field that is newer than this libkl", name);
    memset(own, 0, own_size);
    memcpy(own, given, size < own_size ? size : own_size);
    *(size_t *)own = own_size;
    return KL_OK;
}

const kl_policy *kl_per_thread_policy(const kl_policy *policy) {
    static _Thread_local kl_policy copy;
    const kl_policy *read = policy;
    /* A policy that cannot be read is passed on, for the call that takes it to refuse. */
    if (kli_policy_read(&read, &copy) != KL_OK)
        return policy;
    if (read != &copy)
        copy = *read;
    copy.stream = kl_per_thread_stream(copy.stream);
    return &copy;
}

KLI_COLD static kl_location automatic_location(void) {
    static _Atomic kl_location chosen;
    if (chosen == KL_LOCATION_DEFAULT) {
        bool has_gpu = kli_gpu_start() == KL_OK;
        if (atomic_exchange(&chosen, has_gpu ? KL_LOCATION_DEVICE : KL_LOCATION_HOST) ==
            KL_LOCATION_DEFAULT)
            kli_log(KL_LOG_INFO, "location auto: running on the %s%s",
                    has_gpu ? "device" : "host: ", has_gpu ? "" : kl_last_error());
    }
    return chosen;
}

/* Kept beside the settings' version, so that a warm call does not take their lock. */
static kl_location default_location(void) {
    static _Atomic uint64_t known;
    uint64_t version = kli_settings_version;
    uint64_t packed = known;
    if (packed >> 8 != version)
        known = packed = version << 8 | (uint8_t)kli_setting(KLI_LOCATION).number;
    return (kl_location)(packed & UINT8_MAX);
}

const kli_backend *kli_backend_at(kl_location location) {
    if (location == KL_LOCATION_DEFAULT)
        location = default_location();
    if (location == KL_LOCATION_AUTO)
        location = automatic_location();
    return location == KL_LOCATION_HOST ? &kli_host_backend : &kli_gpu_backend;
}

kl_location kl_policy_location(const kl_policy *policy) {
    kl_policy copy;
    bool is_host = kli_policy_read(&policy, &copy) == KL_OK &&
                   kli_backend_at(policy->location) == &kli_host_backend;
    return is_host ? KL_LOCATION_HOST : KL_LOCATION_DEVICE;
}
