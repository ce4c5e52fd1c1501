#include "tuner/shard.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "environment.h"
#include "flags.h"
#include "kl/spec.h"
#include "tuner/launcher.h"

enum {
    MOST_TUNERS = 100000
};

typedef struct array_task {
    size_t id, first, last, count;
} array_task;

/* Takes the first free place from `wanted` on. A place is a link to its task's id, so that the
 * task's other ranks find the same, and so does the task when it is requeued. */
static size_t draw_place(array_task a, size_t wanted, const char *journals) {
    const char *folder = path_in(journals, CLAIMS_FOLDER);
    const char *job = variable("SLURM_ARRAY_JOB_ID");
    const char *id = FORMAT("%zu", a.id);
    kli_make_folders(folder, 0777);
    for (size_t i = 0; i < a.count; i++) {
        size_t index = (wanted + i) % a.count;
        char owner[32] = "";
        const char *path = FORMAT("%s/array-%s-%zu-%zu-%zu.%zu", folder,
                                  job ? as_identifier(job) : "", a.first, a.last, a.count, index);
        if (symlink(id, path) == 0 ||
            (readlink(path, owner, sizeof owner - 1) > 0 && kli_equal(owner, id)))
            return index;
        if (!*owner)
            break;
    }
    return wanted;
}

/* SLURM_ARRAY_TASK_STEP is only what follows the first colon of --array, or else 1. So unless the
 * ids have no gaps, nothing tells a task how many come before it. A count of 0 is not known. */
static shard in_job_array(const char *journals, bool *takes_over) {
    size_t step = number_in("SLURM_ARRAY_TASK_STEP", 1);
    array_task a = {.id = number_in("SLURM_ARRAY_TASK_ID", SIZE_MAX),
                    .first = number_in("SLURM_ARRAY_TASK_MIN", 0),
                    .count = number_in("SLURM_ARRAY_TASK_COUNT", 0)};
    a.last = number_in("SLURM_ARRAY_TASK_MAX", a.first + (a.count ? a.count - 1 : 0) * step);
    size_t span = a.last - a.first;
    if (!a.count && step && span)
        a.count = span / step + 1;
    if (a.id < a.first || a.id > a.last || a.count > span + 1 || a.count > MOST_TUNERS)
        return (shard){0, 0};
    if (a.count <= 1)
        return (shard){0, a.count};
    size_t scaled = (a.id - a.first) * (a.count - 1);
    size_t even = scaled / span;
    size_t index = a.count == span + 1 ? even : draw_place(a, even, journals);
    bool seems_even = span % (a.count - 1) == 0 && scaled % span == 0 && index == even;
    /* Tasks start in order, perhaps hours apart: only the last can tell that another is missing. */
    *takes_over = !seems_even || a.id == a.last;
    return (shard){index, a.count};
}

static shard read_shard(const char *given) {
    char *end;
    shard own = {strtoul(given, &end, 10), 0};
    if (kli_is_digit(*given) && *end == '/')
        own.count = strtoul(end + 1, &end, 10);
    if (*end || own.index >= own.count || own.count > MOST_TUNERS)
        WRONG_CALL("a shard is I/N, with I from 0 to N - 1 and N at most %d; not '%s'", MOST_TUNERS,
                   given);
    return own;
}

/* Narrows the place by one level. Where the count is not known, the claims alone divide the work.
 */
static void divide(placement *p, shard part, const char *source) {
    if (part.count == 1)
        return;
    p->is_inferred = true;
    if (!part.count || p->shard.count * part.count > MOST_TUNERS) {
        report((place){0}, "note",
               "%s does not give this tuner's share, so it takes each capture that no other has "
               "begun; --shard I/N sets the share",
               source);
        return;
    }
    p->shard = (shard){p->shard.index * part.count + part.index, p->shard.count * part.count};
    p->source = p->source ? FORMAT("%s, %s", p->source, source) : source;
}

placement place_alone(void) {
    rank r = find_rank();
    return (placement){.shard = {0, 1}, .local_index = r.local_index, .local_count = r.local_count};
}

placement find_placement(const char *given, const char *journals) {
    placement p = place_alone();
    if (given) {
        p.shard = read_shard(given);
        p.source = FORMAT("--shard %s", given);
        return p;
    }
    p.takes_over = true;
    if (variable("SLURM_ARRAY_TASK_ID")) {
        p.array_job = variable("SLURM_ARRAY_JOB_ID");
        divide(&p, in_job_array(journals, &p.takes_over),
               with_values(KL_STRINGS("SLURM_ARRAY_TASK_ID", "SLURM_ARRAY_TASK_MIN",
                                      "SLURM_ARRAY_TASK_MAX", "SLURM_ARRAY_TASK_COUNT")));
    }
    rank r = find_rank();
    divide(&p, (shard){r.index, r.count}, r.source);
    if (r.is_shell)
        report((place){0}, "note",
               "%s shows a shell from srun --pty, so this tuner does all the work itself",
               r.source);
    p.is_inferred |= r.is_shell;
    return p;
}

bool shard_takes(shard own, size_t capture, size_t capture_count, shard *within) {
    *within = (shard){0, 1};
    if (capture_count >= own.count)
        return capture % own.count == own.index;
    *within = (shard){own.index / capture_count,
                      (own.count - capture + capture_count - 1) / capture_count};
    return own.index % capture_count == capture;
}
