#include "tuner/shard.h"

#include <stdlib.h>

#include "flags.h"

enum {
    MOST_TUNERS = 100000
};

/* SLURM_NTASKS is not among these: a batch script has it too, and is one process. */
static const struct launcher {
    const char *index, *count, *local_index, *local_count;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK",
     "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_RANK",
     "MV2_COMM_WORLD_LOCAL_SIZE"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE"},
};

/* Slurm writes a count of tasks per node as 4(x2),3, so only the first number counts. */
static size_t number_in(const char *variable, size_t otherwise) {
    const char *text = getenv(variable);
    return text && kli_is_digit(*text) ? strtoul(text, NULL, 10) : otherwise;
}

static placement from_launcher(void) {
    placement p = {
        {0, 1}, number_in("SLURM_LOCALID", 0), number_in("SLURM_STEP_TASKS_PER_NODE", 1)};
    for (const struct launcher *l = launchers; l < launchers + KLI_COUNT(launchers); l++)
        if (getenv(l->index) && getenv(l->count))
            return (placement){{number_in(l->index, 0), number_in(l->count, 1)},
                               number_in(l->local_index, p.local_index),
                               number_in(l->local_count, p.local_count)};
    return p;
}

static shard in_job_array(shard within_task) {
    size_t count = number_in("SLURM_ARRAY_TASK_COUNT", 1);
    size_t first = number_in("SLURM_ARRAY_TASK_MIN", 0);
    size_t step = number_in("SLURM_ARRAY_TASK_STEP", 1);
    size_t index = (number_in("SLURM_ARRAY_TASK_ID", first) - first) / (step ? step : 1);
    if (index >= count)
        WRONG_CALL("this job array's numbers are not evenly spaced; give --shard I/N");
    return (shard){index * within_task.count + within_task.index, count * within_task.count};
}

placement find_placement(const char *given) {
    placement p = from_launcher();
    p.local_count = p.local_count ? p.local_count : 1;
    char *end = "";
    if (given) {
        p.shard.index = strtoul(given, &end, 10);
        p.shard.count = kli_is_digit(*given) && *end == '/' ? strtoul(end + 1, &end, 10) : 0;
    } else {
        p.shard = in_job_array(p.shard);
    }
    if (*end || p.shard.index >= p.shard.count || p.shard.count > MOST_TUNERS)
        WRONG_CALL("a shard is I/N, with I from 0 to N - 1 and N at most %d; not '%s'", MOST_TUNERS,
                   given ? given : FORMAT("%zu/%zu", p.shard.index, p.shard.count));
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
