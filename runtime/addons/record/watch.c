/* Which launches are captured: Kernel Launcher's rules, applied to each problem size. */
#include "addons/record/watch.h"

#include <fnmatch.h>

#include "addons/common/clock.h"
#include "addons/common/tuning_keys.h"
#include "addons/record/format/format.h"
#include "base/file.h"
#include "base/log.h"
#include "base/settings.h"
#include "base/unmatched.h"
#include "launch/compile.h"

enum {
    MOST_SIZES = 32,
    LAST_RETRY = 16 /* launches after an idle one; each power of two up to this is tried */
};

/* Only * is special, since keys hold C++. */
static bool matches(kli_arena *arena, const char *pattern, const char *text) {
    kli_text escaped = {.arena = arena};
    for (const char *c = pattern; *c; c++)
        kli_text_format(&escaped, *c == '*' ? "%c" : "\\%c", *c);
    return kli_text_string(&escaped) && fnmatch(kli_text_string(&escaped), text, 0) == 0;
}

/* Sets `by_variant` if a pattern has the launch's variant too. */
static bool is_named(kli_arena *arena, kli_variable setting, const kli_launch_name *name,
                     bool *by_variant) {
    kli_strings patterns = {0};
    const char *sized = kli_format(arena, "%s@%s", name->stem, name->size);
    const char *whole = kli_format(arena, "%s@%s#%s", name->stem, name->size, name->variant);
    if (!sized || !whole || kli_setting_list(arena, setting, &patterns) != KL_OK)
        return false;
    bool is_any = false;
    KLI_EACH (pattern, patterns) {
        bool is_whole = strchr(*pattern, '#') && matches(arena, *pattern, whole);
        bool is_match = is_whole || kli_is_one_of(*pattern, "1 true TRUE") ||
                        matches(arena, *pattern, name->key) ||
                        (strchr(*pattern, '@') && matches(arena, *pattern, sized));
        kli_note_pattern(setting, *pattern, name->key, is_match);
        *by_variant |= is_whole;
        is_any |= is_match;
    }
    return is_any;
}

typedef enum decision {
    NEVER,
    LATER,
    NOW
} decision;

static decision decide_again(const kli_watched *launch, kli_attempt *attempt) {
    if (attempt->is_busy)
        return LATER;
    if (!attempt->idle_files.count || ++attempt->launches > LAST_RETRY)
        return NEVER;
    attempt->is_busy = !(attempt->launches & (attempt->launches - 1)) &&
                       !launch->call->ref.backend->graph_capture(launch->stream);
    return attempt->is_busy ? NOW : LATER;
}

static decision decide(const kli_watched *launch, bool is_wanted, uint64_t skip, const char *path,
                       kli_attempt **attempt) {
    kl_kernel *kernel = launch->call->kernel;
    KLI_HOLD(&kernel->lock);
    kli_watch_state *state = kernel->watched;
    const char *name = kernel->model.spec.name;
    if (!state->captures_next) {
        KLI_EACH (known, state->captures)
            if (is_wanted && kli_equal((*known)->path, path))
                return decide_again(launch, *attempt = *known);
        if (!is_wanted || state->captures.count > MOST_SIZES)
            return NEVER;
        if (state->skipped_launches < skip) {
            state->skipped_launches++;
            return LATER;
        }
    }
    if (launch->call->ref.backend->graph_capture(launch->stream)) {
        if (!state->was_in_graph)
            kli_log(KL_LOG_WARNING,
                    "%s: not captured, since its stream is in a graph capture; launch it once "
                    "outside the graph",
                    name);
        state->was_in_graph = true;
        return LATER;
    }
    bool was_asked = state->captures_next;
    state->captures_next = false;
    *attempt = KLI_NEW(&kernel->arena, kli_attempt, 1);
    if (!*attempt || !((*attempt)->path = kli_strdup(&kernel->arena, path)) ||
        !KLI_PUSH(&kernel->arena, state->captures, *attempt))
        return NEVER;
    if (((*attempt)->is_busy = was_asked || state->captures.count <= MOST_SIZES))
        return NOW;
    kli_log(KL_LOG_WARNING,
            "%s: only its first %d problem sizes and baked values are captured; name others as "
            "KEY@SIZE",
            name, MOST_SIZES);
    return NEVER;
}

static bool is_tuned(const kli_call *call) {
    const kli_record *record = call->record;
    return call->match == KL_MATCH_EXACT && !record->is_unverified &&
           (!record->source_hash || kli_record_standing(record, call->kernel->source_hash) > 0);
}

static decision consider(kli_arena *arena, const kli_watched *launch, kli_launch_name *name,
                         bool *by_variant, kli_attempt **attempt) {
    const kli_call *call = launch->call;
    if (call->kernel->origin == KLI_WRAPPED || call->kernel->origin == KLI_HIDDEN)
        return NEVER;
    const char *path = kli_name_launch(arena, call, name) == KL_OK
                           ? kli_capture_path(arena, kli_setting(KLI_CAPTURE_DIR).text, name, true)
                           : NULL;
    if (!path)
        return LATER;
    bool is_wanted = is_named(arena, KLI_CAPTURE, name, by_variant) && !is_tuned(call);
    is_wanted |= is_named(arena, KLI_CAPTURE_FORCE, name, by_variant);
    return decide(launch, is_wanted, kli_setting(KLI_CAPTURE_SKIP).number, path, attempt);
}

/* Under the kernel's lock. NULL if out of memory. */
static kli_watch_state *state_of(kl_kernel *kernel) {
    if (!kernel->watched)
        kernel->watched = KLI_NEW(&kernel->arena, kli_watch_state, 1);
    return kernel->watched;
}

static void mark_as_final(kli_arena *arena, const kli_attempt *attempt) {
    const char *folder = kli_setting(KLI_CAPTURE_MARKS).text;
    const char *path =
        folder ? kli_format(arena, "%s/%s" KLI_CAPTURE_MARK, folder, kli_path_name(attempt->path))
               : NULL;
    if (path)
        kli_replace_file(path, "", 0);
}

static kl_status watch(const kli_watched *launch, bool *is_settled) {
    *is_settled = false;
    if (!launch->call->kernel->watched) {
        KLI_HOLD(&launch->call->kernel->lock);
        KLI_NEED(state_of(launch->call->kernel));
    }
    bool profiles = kli_setting(KLI_PROFILE).is_on;
    KLI_SCRATCH(arena);
    kli_launch_name name;
    bool by_variant = false;
    kli_attempt *attempt = NULL;
    decision capture = consider(&arena, launch, &name, &by_variant, &attempt);
    *is_settled = capture != LATER && !profiles;
    if (capture != NOW)
        return profiles ? kli_profile_launch(launch) : launch->run(launch);
    kl_status status = kli_capture(launch, &name, by_variant, attempt);
    KLI_HOLD(&launch->call->kernel->lock);
    attempt->is_busy = false;
    *is_settled &= !attempt->idle_files.count;
    if (!attempt->idle_files.count || attempt->launches >= LAST_RETRY)
        mark_as_final(&arena, attempt);
    return status;
}

static kl_status compile(kli_arena *arena, const kli_call *call, kli_image *image) {
    double start = kli_seconds();
    KLI_TRY(kli_compile(arena, call, image));
    if (kli_setting(KLI_PROFILE).is_on && state_of(call->kernel))
        kli_profile_binary(call, image->is_fresh, kli_seconds() - start);
    return KL_OK;
}

const kli_addon kli_record_addon = {
    .read_spec = kli_read_tuning_keys, .watch = watch, .compile = compile};

kl_status kl_kernel_capture_next(kl_kernel *kernel) {
    if (!kernel || kernel->wrapped)
        return KLI_FAIL(KL_ERROR_ARGUMENT,
                        "kl_kernel_capture_next needs a kernel that has a source");
    KLI_HOLD(&kernel->lock);
    kli_watch_state *state = state_of(kernel);
    KLI_NEED(state);
    state->captures_next = true;
    state->was_in_graph = false;
    kli_generation++;
    return KL_OK;
}
