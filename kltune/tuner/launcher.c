#include "tuner/launcher.h"

#include <stdlib.h>
#include <unistd.h>

#include "environment.h"
#include "kl/spec.h"
#include "util.h"

#define UNKNOWN SIZE_MAX

typedef struct launcher {
    const char *index, *count, *local_index, *local_count;
} launcher;

/* In the order in which they count. Slurm and Flux start MPI's daemons, whose ranks inherit their
 * variables; they also set PMI's and PALS's themselves. */
enum {
    OPEN_MPI,
    MVAPICH,
    JSRUN,
    FLUX,
    SLURM,
    PALS,
    HYDRA,
    PMI,
    HYDRA_BY_PORT,
    PMIX,
    LAUNCHER_COUNT
};

static const launcher launchers[LAUNCHER_COUNT] = {
    [OPEN_MPI] = {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK",
                  "OMPI_COMM_WORLD_LOCAL_SIZE"},
    [MVAPICH] = {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_RANK",
                 "MV2_COMM_WORLD_LOCAL_SIZE"},
    [JSRUN] = {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE", "JSM_NAMESPACE_LOCAL_RANK",
               "JSM_NAMESPACE_LOCAL_SIZE"},
    [FLUX] = {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_TASK_LOCAL_ID", NULL},
    /* Not SLURM_NTASKS: a batch script has that too, and is one process. */
    [SLURM] = {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", NULL},
    [PALS] = {"PALS_RANKID", "PMI_SIZE", "PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
    [HYDRA] = {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    [PMI] = {"PMI_RANK", "PMI_SIZE", "PMI_LOCAL_RANK", "PMI_LOCAL_SIZE"},
    [HYDRA_BY_PORT] = {"PMI_ID", NULL, "MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    [PMIX] = {"PMIX_RANK", NULL, NULL, NULL},
};

size_t number_in(const char *name, size_t otherwise) {
    const char *text = name ? variable(name) : NULL;
    if (!text || !kli_is_digit(*text))
        return otherwise;
    char *end;
    size_t number = strtoul(text, &end, 10);
    return *end || number > UINT32_MAX ? otherwise : number;
}

const char *with_values(const char *const *names) {
    kli_strings all = {0};
    for (; *names; names++)
        if (variable(*names))
            PUSH(all, FORMAT("%s=%s", *names, variable(*names)));
    return joined(&all, ", ");
}

static bool differs(const char *name, const char *other) {
    return variable(name) && number_in(name, UNKNOWN) != number_in(other, UNKNOWN);
}

/* Whether a launcher that was started within this one has set other values. */
static bool is_overruled(const launcher *l) {
    return differs("PMI_RANK", l->index) || differs("PMI_SIZE", l->count) ||
           differs("PALS_RANKID", l->index);
}

static bool applies(size_t which) {
    const launcher *l = &launchers[which];
    if (!variable(l->index))
        return false;
    switch (which) {
    case FLUX:
        return !is_overruled(l);
    case SLURM:
        return variable(l->count) && !is_overruled(l) && !variable(launchers[HYDRA].local_index);
    case PALS:
        return !differs("PMI_RANK", l->index);
    case HYDRA:
        return variable(l->local_index);
    default:
        return true;
    }
}

static bool is_slurm_task(void) {
    return number_in("SLURM_TASK_PID", 0) == (size_t)getpid() && variable(launchers[SLURM].count);
}

/* srun --pty gives task 0 a terminal. A step that is started from there inherits SLURM_PTY_PORT,
 * but not the terminal. */
static bool is_in_slurm_shell(void) {
    char input[64] = "";
    if (!variable("SLURM_PTY_PORT") || number_in("SLURM_PROCID", 0) != 0 || is_slurm_task())
        return false;
    const char *link = FORMAT("/proc/%zu/fd/0", number_in("SLURM_TASK_PID", 0));
    return readlink(link, input, sizeof input - 1) < 0 || kli_starts_with(input, "/dev/pts/");
}

/* From a list such as 4(x2),3. */
static size_t slurm_tasks_on_node(void) {
    const char *list = variable("SLURM_STEP_TASKS_PER_NODE");
    size_t node = number_in("SLURM_NODEID", 0);
    for (char *next = (char *)list; next && kli_is_digit(*next); next += strspn(next, "),")) {
        size_t tasks = strtoul(next, &next, 10);
        size_t nodes = kli_starts_with(next, "(x") ? strtoul(next + 2, &next, 10) : 1;
        if (node < nodes)
            return tasks;
        node -= nodes;
    }
    return 1;
}

static size_t ranks_on_node(size_t which, size_t count) {
    size_t nodes = which == FLUX ? number_in("FLUX_JOB_NNODES", 0) : 0;
    if (nodes)
        return (count + nodes - 1) / nodes;
    if (which == SLURM)
        return slurm_tasks_on_node();
    return number_in(launchers[which].local_count, number_in(launchers[PMI].local_count, 1));
}

rank find_rank(void) {
    size_t which = 0;
    while (which < LAUNCHER_COUNT && !applies(which))
        which++;
    if (is_slurm_task())
        which = SLURM;
    if (which == LAUNCHER_COUNT)
        return (rank){0, 1, number_in("SLURM_LOCALID", 0), 1, NULL, false};
    const launcher *l = &launchers[which];
    rank r = {.index = number_in(l->index, UNKNOWN),
              .count = number_in(l->count, 0),
              .source = with_values(KL_STRINGS(l->index, l->count))};
    if (which == SLURM && r.count > 1 && is_in_slurm_shell())
        return (rank){0, 1, 0, 1, with_values(KL_STRINGS("SLURM_PTY_PORT")), true};
    /* Most launchers fill a node before the next, so the rank itself spreads over the GPUs. */
    r.local_index = number_in(l->local_index, r.index == UNKNOWN ? 0 : r.index);
    if (r.index >= r.count)
        r.index = r.count = 0;
    size_t on_node = ranks_on_node(which, r.count);
    r.local_count = on_node ? on_node : 1;
    return r;
}
