/* KERNEL_LAUNCHER_PROFILE: times each launch between two events, and sums them up at exit. */
#include <stdlib.h>
#include <unistd.h>

#include "addons/auto/code/tunables.h"
#include "addons/common/clock.h"
#include "addons/common/spelling.h"
#include "addons/instruments/instruments.h"
#include "addons/record/format/format.h"
#include "addons/record/varied.h"
#include "addons/record/watch.h"
#include "base/file.h"
#include "base/log.h"
#include "base/settings.h"
#include "wisdom/ranking.h"

enum {
    IN_FLIGHT = 1024,
    MOST_SIZES = 256 /* of a kernel, with its baked values; further ones share a row */
};

/* Holds copies, since a kernel may be gone by the time of exit. */
typedef struct row {
    const char *name, *key;
    uint64_t context_id;
    const char *device_name, *location;
    int64_t problem[3]; /* zeros in the shared row */
    char variant[KLI_VARIANT_TEXT];
    const char *baked;      /* the values, for people */
    const char *left_alone; /* why only nvcc's kernel can run; or NULL */
    kl_match match;
    kli_varied varied, *varied_at_any_size; /* the kernel's rows share the second */
    bool is_tunable, is_unproven;
    uint64_t launches, timed, compiles, cache_hits;
    double milliseconds, first_milliseconds, compile_seconds;
    struct row *next; /* of the same kernel */
} row;

typedef struct timing {
    row *row; /* NULL in one that is not in flight */
    kli_context_ref ref;
    kli_event start, end;
} timing;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kli_arena arena;
static KLI_LIST(row *) rows;
static timing *timings; /* IN_FLIGHT of them, once there is a row */
static size_t oldest, newest;
static pid_t owner;
static double first_launch;
static atomic_bool is_over;

/* Launches that could not be timed, as in a graph, count as the others' mean. So does the first,
 * during which the driver may load code or enlarge the stacks. */
static double total_of(const row *r) {
    double mean = r->timed > 1 ? (r->milliseconds - r->first_milliseconds) / (double)(r->timed - 1)
                               : r->milliseconds;
    return mean * (double)r->launches;
}

static bool is_alive(const timing *t) {
    return t->ref.backend->is_alive(t->ref.handle, t->ref.id);
}

static kl_status read_events(const timing *t) {
    double milliseconds;
    KLI_ENTER(&t->ref);
    if (t->row &&
        kli_instruments_of(t->ref.backend)->elapsed(t->start, t->end, &milliseconds) == KL_OK) {
        t->row->milliseconds += milliseconds;
        if (!t->row->timed++)
            t->row->first_milliseconds = milliseconds;
    }
    if (t->start)
        kli_instruments_of(t->ref.backend)->drop_event(t->start);
    if (t->end)
        kli_instruments_of(t->ref.backend)->drop_event(t->end);
    return KL_OK;
}

/* The events of a context that is gone went with it. */
static void collect(timing *t) {
    if (is_alive(t))
        read_events(t);
    *t = (timing){0};
}

static bool has_ended(const timing *t) {
    return !is_alive(t) || kli_instruments_of(t->ref.backend)->has_passed(t->end);
}

static int longest_first(const void *left, const void *right) {
    double a = total_of(*(row *const *)left);
    double b = total_of(*(row *const *)right);
    return (a < b) - (a > b);
}

static kl_status log_summary(void) {
    double total = 0;
    KLI_EACH (r, rows)
        total += total_of(*r);
    kli_text text = {.arena = &arena};
    kli_text_format(&text, "profile:\n%-24s %-16s %9s %11s %6s %8s %10s %10s  %s", "kernel", "size",
                    "launches", "time ms", "share", "compiles", "compile ms", "cache hits",
                    "wisdom");
    KLI_EACH (each, rows) {
        const row *r = *each;
        char size[KLI_SIZE_TEXT] = "(others)";
        if (r->problem[0])
            kli_print_size(size, r->problem);
        kli_text_format(
            &text, "\n%-24s %-16s %9.0f %11.3f %5.1f%% %8.0f %10.1f %10.0f  %s%s%s%s%s%s%s",
            r->name, size, (double)r->launches, total_of(r),
            total > 0 ? 100 * total_of(r) / total : 0, (double)r->compiles,
            1000 * r->compile_seconds, (double)r->cache_hits, kli_match_name(r->match),
            r->is_unproven ? ", unproven" : "",
            kli_equal(r->location, "host") ? " (on the CPU)" : "", *r->baked ? "  baked: " : "",
            r->baked, r->left_alone ? ", left alone: " : "", r->left_alone ? r->left_alone : "");
    }
    KLI_NEED(!text.failed);
    kli_log(KLI_LOG_ALWAYS, "%s", text.bytes);
    return KL_OK;
}

static json_t *row_json(const row *r) {
    json_t *json = json_pack(
        "{ss sb sb sI sf sI sf sI ss}", "match", kli_match_name(r->match), "unproven",
        r->is_unproven, "tunable", r->is_tunable, "launches", (json_int_t)r->launches, "time",
        total_of(r), "compiles", (json_int_t)r->compiles, "compile_time", 1000 * r->compile_seconds,
        "cache_hits", (json_int_t)r->cache_hits, "device_name", r->device_name);
    json = kli_json_set(json, "name", kli_json_text(r->name));
    json = kli_json_set(json, "key", kli_json_text(r->key));
    json = kli_json_set(json, "variant", json_string(r->variant));
    json = kli_json_set(json, "baked", kli_json_text(r->baked));
    if (r->left_alone)
        json = kli_json_set(json, "left_alone", kli_json_text(r->left_alone));
    json = kli_json_set(json, "varied", kli_varied_json(&r->varied));
    json = kli_json_set(json, "varied_at_any_size", kli_varied_json(r->varied_at_any_size));
    return kli_json_set(json, "problem_size", kli_json_axes(r->problem));
}

static kl_status write_summary(const char *folder, const char *prefix) {
    const char *name = kli_unique_name(&arena, prefix);
    const char *path = name ? kli_format(&arena, "%s/%s.json", folder, name) : NULL;
    KLI_NEED(path);
    KLI_TRY(kli_make_folders(folder, 0777));
    json_t *json = json_array();
    KLI_EACH (r, rows)
        json = kli_json_append(json, row_json(*r));
    const char *text = kli_json_dump(&arena, json);
    json_decref(json);
    KLI_NEED(text);
    return kli_replace_file(path, text, strlen(text));
}

/* Under the lock. */
static void publish(const char *prefix) {
    const char *folder = kli_setting(KLI_PROFILE).text;
    if (atomic_exchange(&is_over, true))
        return;
    qsort(rows.items, rows.count, sizeof(row *), longest_first);
    if ((folder ? write_summary(folder, prefix) : log_summary()) != KL_OK)
        kli_log(KL_LOG_WARNING, "no profile: %s", kl_last_error());
}

static void summarise(void) {
    if (owner != getpid())
        return;
    KLI_HOLD(&lock);
    for (; oldest < newest; oldest++)
        collect(&timings[oldest % IN_FLIGHT]);
    publish("profile-");
}

static const char *baked_text(const kli_call *call) {
    kli_text text = {.arena = &arena};
    kli_env env = call->env;
    env.config = call->state->default_variant->config;
    KLI_EACH (expr, call->kernel->model.baked) {
        kli_text_add(&text, text.length ? ", " : "");
        if (kli_eval_code(*expr, &env, &text) != KL_OK)
            kli_text_add(&text, "?");
    }
    return kli_text_string(&text);
}

/* `name` is NULL for the shared row. */
static row *add_row(const kli_call *call, const kli_launch_name *name) {
    const kl_kernel *kernel = call->kernel;
    kli_watch_state *state = kernel->watched;
    row *r = KLI_NEW(&arena, row, 1);
    timings = timings ? timings : KLI_NEW(&arena, timing, IN_FLIGHT);
    if (!r || !timings)
        return NULL;
    *r = (row){.name = kli_strdup(&arena, kernel->model.spec.name),
               .key = kli_strdup(&arena, name ? name->key : kernel->model.spec.tuning_key),
               .context_id = call->ref.id,
               .device_name = kli_strdup(&arena, call->env.device->name),
               .location = call->env.device->location,
               .baked = name ? baked_text(call) : "",
               .varied_at_any_size =
                   state->rows ? state->rows->varied_at_any_size : KLI_NEW(&arena, kli_varied, 1),
               .is_tunable = kernel->model.tunables.count ||
                             kli_wrapper_entry(&kernel->model.spec, KLI_WRAPPER_FUNCTION),
               .next = state->rows};
    const char *refusal = kli_wrapper_entry(&kernel->model.spec, KLI_WRAPPER_REFUSAL);
    if (kernel->use_original && refusal && !r->is_tunable)
        r->left_alone = kli_strdup(&arena, refusal);
    if (name) {
        memcpy(r->problem, call->problem, sizeof r->problem);
        memcpy(r->variant, name->variant, sizeof r->variant);
    }
    if (!r->name || !r->key || !r->device_name || !r->baked || !r->varied_at_any_size ||
        !KLI_PUSH(&arena, rows, r))
        return NULL;
    /* Registered after the driver's own handlers, so that it runs before them. */
    if (!owner && atexit(summarise) == 0)
        owner = getpid();
    return state->rows = r;
}

/* The child of a fork reports its own launches, and only if it has any. */
static void begin_if_forked(void) {
    if (!owner || owner == getpid())
        return;
    owner = getpid();
    oldest = newest; /* the events in flight are the parent's */
    first_launch = 0;
    KLI_EACH (r, rows) {
        (*r)->launches = (*r)->timed = (*r)->compiles = (*r)->cache_hits = 0;
        (*r)->milliseconds = (*r)->compile_seconds = 0;
    }
}

/* Under the lock. NULL if out of memory. */
static row *row_of(const kli_call *call) {
    const kli_watch_state *state = call->kernel->watched;
    KLI_SCRATCH(scratch);
    kli_launch_name name;
    bool has_name = call->env.args && kli_name_launch(&scratch, call, &name) == KL_OK;
    row *shared = NULL;
    size_t count = 0;
    for (row *r = state->rows; r; r = r->next) {
        if (r->context_id != call->ref.id)
            continue;
        if (has_name && memcmp(r->problem, call->problem, sizeof r->problem) == 0 &&
            kli_equal(r->variant, name.variant) && kli_equal(r->key, name.key))
            return r;
        shared = r->problem[0] ? shared : r;
        count++;
    }
    if (has_name && count < MOST_SIZES)
        return add_row(call, &name);
    return shared ? shared : add_row(call, NULL);
}

void kli_profile_binary(const kli_call *call, bool was_compiled, double seconds) {
    KLI_HOLD(&lock);
    begin_if_forked();
    row *r = row_of(call);
    if (r) {
        r->compiles += was_compiled;
        r->cache_hits += !was_compiled;
        r->compile_seconds += was_compiled ? seconds : 0;
    }
}

/* Never waits for a launch: with too many in flight, this one goes untimed. */
static row *count_launch(const kli_call *call, bool *has_room) {
    KLI_HOLD(&lock);
    begin_if_forked();
    while (oldest < newest && has_ended(&timings[oldest % IN_FLIGHT]))
        collect(&timings[oldest++ % IN_FLIGHT]);
    row *r = row_of(call);
    if (r && kli_varied_note(&arena, &r->varied, call) == KL_OK &&
        kli_varied_note(&arena, r->varied_at_any_size, call) == KL_OK) {
        /* A program may pin some launches, to compare them with the others. */
        if (!r->launches++ || call->match != KL_MATCH_PINNED) {
            r->match = call->match;
            r->is_unproven = call->record && kli_record_standing(call->record, NULL) <= 0;
        }
    }
    uint64_t seconds = kli_setting(KLI_PROFILE_SECONDS).number;
    first_launch = first_launch > 0 ? first_launch : kli_seconds();
    if (r && seconds && oldest && kli_seconds() > first_launch + (double)seconds)
        publish(KLI_PARTIAL_PROFILE);
    *has_room = newest - oldest < IN_FLIGHT;
    return r;
}

kl_status kli_profile_launch(const kli_watched *launch) {
    const kli_context_ref *ref = &launch->call->ref;
    KLI_AT_BLOCK_END(kli_leave) kli_entered entered = {0};
    if (is_over || ref->backend->enter(ref, &entered) != KL_OK)
        return launch->run(launch);
    bool has_room;
    timing t = {.row = count_launch(launch->call, &has_room),
                .ref = launch->call->state->context->ref};
    bool is_timed = t.row && has_room && !ref->backend->graph_capture(launch->stream) &&
                    kli_instruments_of(ref->backend)->mark(&t.start, launch->stream) == KL_OK;
    kl_status status = launch->run(launch);
    is_timed = is_timed && status == KL_OK &&
               kli_instruments_of(ref->backend)->mark(&t.end, launch->stream) == KL_OK;
    KLI_HOLD(&lock);
    if (is_timed && newest - oldest < IN_FLIGHT) {
        timings[newest++ % IN_FLIGHT] = t;
    } else {
        t.row = NULL;
        collect(&t);
    }
    return status;
}
