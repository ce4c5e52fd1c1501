/* Which launches are captured: Kernel Launcher's rules, applied to each problem size. */
#include "addons/record/watch.h"

#include <fnmatch.h>

#include "base/file.h"
#include "base/log.h"
#include "base/settings.h"
#include "base/unmatched.h"

enum {
    MOST_SIZES = 32
};

/* Only * is special, since keys hold C++. */
static bool matches(kli_arena *arena, const char *pattern, const char *text) {
    kli_text escaped = {.arena = arena};
    for (const char *c = pattern; *c; c++)
        kli_text_format(&escaped, *c == '*' ? "%c" : "\\%c", *c);
    return kli_text_string(&escaped) && fnmatch(kli_text_string(&escaped), text, 0) == 0;
}

static bool is_named(kli_arena *arena, kli_variable setting, const char *key, const char *sized) {
    kli_strings patterns = {0};
    if (kli_setting_list(arena, setting, &patterns) != KL_OK)
        return false;
    bool is_any = false;
    KLI_EACH (pattern, patterns) {
        bool is_match = kli_is_one_of(*pattern, "1 true TRUE") || matches(arena, *pattern, key) ||
                        (strchr(*pattern, '@') && matches(arena, *pattern, sized));
        kli_note_pattern(setting, *pattern, key, is_match);
        is_any |= is_match;
    }
    return is_any;
}

typedef enum decision {
    NEVER,
    LATER,
    NOW
} decision;

/* Under the kernel's lock. */
static decision decide(const kli_watched *launch, bool is_wanted, uint64_t skip, const char *path) {
    kl_kernel *kernel = launch->call->kernel;
    const char *name = kernel->model.spec.name;
    if (!kernel->captures_next) {
        if (!is_wanted || kernel->captures.count > MOST_SIZES ||
            kli_strings_have(&kernel->captures, path))
            return NEVER;
        if (kernel->skipped_launches < skip) {
            kernel->skipped_launches++;
            return LATER;
        }
    }
    if (launch->call->site.backend->is_capturing(launch->stream)) {
        if (!kernel->was_in_graph)
            kli_log(KL_LOG_WARNING,
                    "%s: not captured, since its stream is being captured into a graph", name);
        kernel->was_in_graph = true;
        return LATER;
    }
    bool was_asked = kernel->captures_next;
    kernel->captures_next = false;
    const char *copy = kli_strdup(&kernel->arena, path);
    if (!copy || !KLI_PUSH(&kernel->arena, kernel->captures, copy))
        return NEVER;
    if (was_asked || kernel->captures.count <= MOST_SIZES)
        return NOW;
    kli_log(KL_LOG_WARNING,
            "%s: only its first %d problem sizes are captured; name others as KEY@SIZE", name,
            MOST_SIZES);
    return NEVER;
}

static decision consider(kli_arena *arena, const kli_watched *launch, const char *folder,
                         const char **path) {
    const kli_call *call = launch->call;
    kl_kernel *kernel = call->kernel;
    if (kernel->origin == KLI_WRAPPED || kernel->origin == KLI_LOOP)
        return NEVER;
    const char *key = kernel->model.spec.tuning_key;
    const char *stem = kli_file_stem(arena, key);
    char size[KLI_SIZE_TEXT];
    kli_print_size(size, call->problem);
    const char *sized = stem ? kli_format(arena, "%s@%s", stem, size) : NULL;
    const char *name = sized ? kli_format(arena, "%s_%s.json", stem, size) : NULL;
    if (!name || !(*path = kli_path_join(arena, folder, name)))
        return LATER;
    bool is_tuned = call->match == KL_MATCH_EXACT && !kli_call_is_stale(call);
    bool is_wanted = is_named(arena, KLI_CAPTURE, key, sized) && !is_tuned;
    is_wanted |= is_named(arena, KLI_CAPTURE_FORCE, key, sized);
    uint64_t skip = kli_setting(KLI_CAPTURE_SKIP).number;
    kli_lock(&kernel->lock);
    decision result = decide(launch, is_wanted, skip, *path);
    kli_unlock(&kernel->lock);
    return result;
}

kl_status kli_watch(const kli_watched *launch, bool *is_settled) {
    const char *folder = kli_setting(KLI_CAPTURE_DIR).text;
    bool profiles = kli_setting(KLI_PROFILE).is_on;
    kli_arena arena = {0};
    const char *path = NULL;
    decision capture = consider(&arena, launch, folder, &path);
    *is_settled = capture != LATER && !profiles;
    kl_status status = capture == NOW ? kli_capture(launch, folder, path)
                       : profiles     ? kli_profile_launch(launch)
                                      : launch->run(launch);
    kli_arena_free(&arena);
    return status;
}

kl_status kl_kernel_capture_next(kl_kernel *kernel) {
    if (!kernel || kernel->wrapped)
        return KLI_FAIL(KL_ERROR_ARGUMENT,
                        "kl_kernel_capture_next needs a kernel that has a source");
    kli_lock(&kernel->lock);
    kernel->captures_next = true;
    kernel->was_in_graph = false;
    kli_unlock(&kernel->lock);
    kli_is_watching = true;
    kli_generation++;
    return KL_OK;
}
