#include "addons/intercept/resolve.h"

#include <unistd.h>

#include "addons/auto/code/tunables.h"
#include "addons/intercept/names.h"
#include "base/log.h"
#include "base/settings.h"
#include "launch/create.h"
#include "wisdom/records.h"

typedef struct match {
    const kl_intercepted *entry; /* with a stub, or NULL */
    const char *refusal;
    bool has_constants;
} match;

static match find_entry(const kli_host_function *function, const char *name) {
    match found = {.refusal =
                       "its file is not among the target's own sources, or is among those of two"};
    if (kli_starts_with(function->name, "__nv_static_"))
        return (match){
            .refusal = "separable compilation does not tell which file a static kernel is from"};
    size_t position = 0;
    for (const kl_intercepted_file *file; (file = kli_next_file(function->module, &position));) {
        found.refusal = file->refusal;
        for (const kl_intercepted *k = file->kernels; k->name; k++) {
            if (k->stub && kli_is_same_lowered_name(k->name, function->name))
                return (match){.entry = k};
            found.refusal = !k->stub && kli_equal(k->name, name) ? k->refusal : found.refusal;
        }
    }
    return found;
}

static kl_status check_variables(kli_arena *arena, const kli_host_function *function, match *m) {
    kli_strings names = {0};
    KLI_TRY(kli_split(arena, m->entry->variables, " ", &names));
    KLI_EACH (name, names) {
        size_t count = 0;
        KLI_EACH (symbol, function->module->symbols) {
            count += kli_equal((*symbol)->name, *name);
            m->has_constants |= kli_equal((*symbol)->name, *name) && (*symbol)->is_constant;
        }
        if (count != 1)
            return KLI_FAIL(
                KL_ERROR_UNSUPPORTED,
                "libkl cannot find nvcc's '%s'; if it is __managed__, make it __device__", *name);
    }
    return KL_OK;
}

/* The runtime may launch any file's copy of an instance, so all must be the same. */
static kl_status check_twins(const kli_host_function *function, const char *name,
                             const kl_intercepted *own) {
    for (const kli_host_function *twin = function->twin; twin; twin = twin->twin) {
        const kl_intercepted *other = find_entry(twin, name).entry;
        if (!other || *own->variables ||
            !kli_equal(other->stub->fingerprint, own->stub->fingerprint))
            return KLI_FAIL(KL_ERROR_UNSUPPORTED, "several files instantiate this template, and "
                                                  "their copies may differ; instantiate it in one");
    }
    return KL_OK;
}

static kl_status find_stub(kli_arena *arena, kli_host_function *function, const char *name,
                           kl_stub **stub) {
    KLI_HOLD(&kli_registry_lock);
    match m = find_entry(function, name);
    if (!m.entry)
        return KLI_FAIL(KL_ERROR_UNSUPPORTED, "%s", m.refusal);
    KLI_TRY(check_variables(arena, function, &m));
    function->has_constants = m.has_constants;
    *stub = m.entry->stub;
    return check_twins(function, name, m.entry);
}

/* A kernel that only has a row in the profile, with the reason. */
static kl_status stand_in(const char *name, const char *refusal, kl_kernel **kernel) {
    kl_spec spec = {.name = name,
                    .sources = KL_LIST(kl_source, {"none", ""}),
                    .parameters =
                        KL_LIST(kl_parameter, {"problem_size", .role = KL_ROLE_PROBLEM_SIZE},
                                {"block_size", .role = KL_ROLE_BLOCK_SIZE}),
                    .wrapper = KL_LIST(kl_definition, {KLI_WRAPPER_REFUSAL, refusal})};
    return kli_kernel_create(&spec, KLI_HIDDEN, kernel);
}

static bool has_wisdom_file(kli_arena *arena, const char *key) {
    kli_strings folders = {0};
    if (kli_wisdom_folders(arena, &folders) != KL_OK)
        return true;
    KLI_EACH (folder, folders) {
        const char *path = kli_wisdom_path(arena, *folder, key);
        if (!path || access(path, F_OK) == 0)
            return true;
    }
    return false;
}

bool kli_has_nothing_to_offer(const kli_host_function *function) {
    static const kli_variable asking[] = {KLI_PINS, KLI_PROFILE, KLI_CAPTURE, KLI_CAPTURE_FORCE};
    for (size_t i = 0; i < KLI_COUNT(asking); i++)
        if (kli_setting(asking[i]).is_on)
            return false;
    KLI_SCRATCH(arena);
    const char *name = kli_source_name(&arena, function->name);
    const kl_intercepted *entry = NULL;
    if (name) {
        KLI_HOLD(&kli_registry_lock);
        entry = find_entry(function, name).entry;
    }
    const kl_stub *stub = entry ? entry->stub : NULL;
    return stub && !(stub->embedded && stub->embedded->record_count) &&
           !has_wisdom_file(&arena, stub->spec->tuning_key);
}

void kli_resolve_function(kli_host_function *function, kl_status (*use_original)(kli_call *call)) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    KLI_HOLD(&lock);
    KLI_SCRATCH(arena);
    const char *name = kli_source_name(&arena, function->name);
    if (function->is_resolved || !name)
        return;
    kl_stub *stub;
    kl_kernel *kernel =
        find_stub(&arena, function, name, &stub) == KL_OK ? kl_stub_kernel(stub) : NULL;
    const char *refusal = kernel ? NULL : kli_strdup(&arena, kl_last_error());
    if (refusal)
        kli_log(KL_LOG_DEBUG, "%s: left alone: %s", name, refusal);
    if (refusal && kli_setting(KLI_PROFILE).is_on)
        stand_in(name, refusal, &kernel);
    if (kernel)
        kernel->use_original = use_original;
    function->kernel = kernel;
    function->is_resolved = true;
}
