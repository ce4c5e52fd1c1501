/* The variables are set by hand, as the launchers' sources and manuals give them. */
#include <stdlib.h>

#include "fixture.h"

SUITE(launchers);

#define TUNE "\"$KLTUNE\" wide_*.json -n 1 -i 1"
#define PTY_SHELL                                                                                  \
    "SLURM_PROCID=0 SLURM_LOCALID=0 SLURM_NTASKS=4 SLURM_STEP_NUM_TASKS=4 "                        \
    "SLURM_STEP_TASKS_PER_NODE=4 SLURM_PTY_PORT=40001 "

static const char *succeeding(const char *command) {
    outcome result = shell(command);
    cr_assert_eq(result.status, 0, "%s gave %d:\n%s", command, result.status, result.output);
    return result.output;
}

static size_t records(void) {
    return occurrences(read_file("wide.wisdom"), "\"config\"");
}

/* What it says first, even of a capture that cannot be read. */
static const char *verdict_on(const char *variables) {
    return shell(text_of("%s \"$KLTUNE\" absent.json", variables)).output;
}

Test(launchers, a_shell_from_srun_tunes_everything) {
    capture_wide(4);
    const char *output = succeeding(PTY_SHELL TUNE);
    CONTAINS(output, "SLURM_PTY_PORT=40001 shows a shell");
    LACKS(output, "shard");
    SAME(records(), 4);
    output = succeeding(PTY_SHELL "PMI_RANK=0 PMI_SIZE=4 PALS_RANKID=0 " TUNE " -f");
    LACKS(output, "shard");
    SAME(occurrences(output, "written to"), 4);
}

Test(launchers, a_step_started_in_such_a_shell_is_no_shell) {
    CONTAINS(verdict_on(PTY_SHELL "SLURM_PROCID=2"), "shard 2/4");
    CONTAINS(verdict_on(PTY_SHELL "PMI_RANK=0 PMI_SIZE=4 MPI_LOCALRANKID=0"), "shard 0/4");
    write_file("task", "SLURM_TASK_PID=$$ \"$KLTUNE\" absent.json; true");
    CONTAINS(shell(PTY_SHELL "sh task </dev/null").output, "shard 0/4");
    CONTAINS(shell(PTY_SHELL "script -qec 'sh task' /dev/null").output, "shows a shell");
    write_file("task", "export SLURM_TASK_PID=$$; exec \"$KLTUNE\" absent.json");
    CONTAINS(shell(PTY_SHELL "OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=2 "
                             "script -qec 'sh task' /dev/null")
                 .output,
             "shard 0/4");
}

Test(launchers, each_gives_the_shard_its_source_and_the_gpu) {
    capture_wide(1);
    use_fake_driver();
    /* Rank 2 with local rank 1 is on the second GPU; neither 0 nor its rank would put it there. */
    static const char *const cases[][2] = {
        {"FLUX_TASK_RANK=2 FLUX_JOB_SIZE=4 FLUX_TASK_LOCAL_ID=1 PMI_RANK=2 PMI_SIZE=4 "
         "MPI_LOCALRANKID=0",
         "shard 2/4, going by FLUX_TASK_RANK=2, FLUX_JOB_SIZE=4."},
        {"FLUX_TASK_RANK=' 2' FLUX_JOB_SIZE='4\r' FLUX_TASK_LOCAL_ID=' 1 ' OMPI_COMM_WORLD_RANK=",
         "shard 2/4, going by FLUX_TASK_RANK=2, FLUX_JOB_SIZE=4."},
        {"PALS_RANKID=2 PALS_LOCAL_RANKID=1 PMI_RANK=2 PMI_SIZE=4",
         "shard 2/4, going by PALS_RANKID=2, PMI_SIZE=4."},
        {"PALS_RANKID=2 PALS_LOCAL_RANKID=1 PALS_LOCAL_SIZE=2 PMIX_RANK=2",
         "PALS_RANKID=2 does not give"},
        {"PMI_RANK=2 PMI_SIZE=4 PMI_LOCAL_RANK=1", "shard 2/4, going by PMI_RANK=2, PMI_SIZE=4."},
        {"PMI_RANK=3 PMI_SIZE=4 SLURM_PROCID=0 SLURM_LOCALID=0", "shard 3/4"},
        {"PMI_RANK=2 PMI_SIZE=4 MPI_LOCALRANKID=1 FLUX_TASK_RANK=0 FLUX_JOB_SIZE=2 "
         "FLUX_TASK_LOCAL_ID=0",
         "shard 2/4, going by PMI_RANK=2, PMI_SIZE=4."},
        {PTY_SHELL "OMPI_COMM_WORLD_RANK=2 OMPI_COMM_WORLD_SIZE=3 OMPI_COMM_WORLD_LOCAL_RANK=1",
         "shard 2/3, going by OMPI_COMM_WORLD_RANK=2, OMPI_COMM_WORLD_SIZE=3."},
        {"MV2_COMM_WORLD_RANK=2 MV2_COMM_WORLD_SIZE=4 MV2_COMM_WORLD_LOCAL_RANK=1 PMI_ID=2",
         "shard 2/4, going by MV2_COMM_WORLD_RANK=2"},
        {"JSM_NAMESPACE_RANK=2 JSM_NAMESPACE_SIZE=4 JSM_NAMESPACE_LOCAL_RANK=1",
         "shard 2/4, going by JSM_NAMESPACE_RANK=2"},
        {"SLURM_PROCID=2 SLURM_STEP_NUM_TASKS=4 SLURM_LOCALID=1 PMI_RANK=2 PMI_SIZE=4 "
         "SLURM_ARRAY_TASK_ID=2 SLURM_ARRAY_TASK_MIN=1 SLURM_ARRAY_TASK_MAX=3 "
         "SLURM_ARRAY_TASK_COUNT=3",
         "shard 6/12, going by SLURM_ARRAY_TASK_ID=2,"},
        {"PMI_ID=2 MPI_LOCALRANKID=1", "PMI_ID=2 does not give"},
        {"PMIX_RANK=1", "PMIX_RANK=1 does not give"},
        {"PMI_RANK=5 PMI_SIZE=four", "PMI_RANK=5, PMI_SIZE=four does not give"},
    };
    kltune(0, "wide_1.json -n 1 --no-verify --devices 1");
    /* So that each call skips the capture, and is quick. */
    edit_file("wide.wisdom", "\"verified\": false, ", "");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *output = succeeding(text_of("%s " TUNE " --no-verify", cases[i][0]));
        CONTAINS(output, cases[i][1]);
        CONTAINS(output, "has it for Other GPU");
    }
}

Test(launchers, a_given_shard_takes_its_share_alone_and_says_so) {
    capture_wide(3);
    CONTAINS(succeeding(TUNE " --shard 1/2"),
             "this is shard 1/2, going by --shard 1/2. Its share is wide_2.json; it leaves 2 of "
             "the 3 captures to other tuners\n");
    SAME(records(), 1);
    LACKS(verdict_on("SLURM_PROCID=0 SLURM_NTASKS=4"), "note");
}

Test(launchers, captures_of_ranks_that_never_come_are_taken_over) {
    capture_wide(4);
    const char *output = succeeding("export SLURM_STEP_NUM_TASKS=4; SLURM_PROCID=0 " TUNE
                                    " & SLURM_PROCID=2 " TUNE " && wait $!");
    SAME(occurrences(output, "wide_2.json: note: no other tuner is at work"), 1);
    SAME(occurrences(output, "wide_4.json: note: no other tuner is at work"), 1);
    SAME(occurrences(output, "written to"), 4);
    SAME(records(), 4);
}

Test(launchers, the_capture_of_a_rank_that_died_is_taken_over) {
    capture_wide(2);
    shell("PMI_RANK=1 PMI_SIZE=2 \"$KLTUNE\" wide_*.json -t 600 & until grep -qs measured "
          "kltune-journals/*; do kill -0 $! || exit; sleep 0.02; done; kill -KILL $!; wait");
    /* As if it had been on another node, where only its silence shows. */
    succeeding("for claim in kltune-journals/.claims/*; do echo elsewhere 1 >$claim; done");
    CONTAINS(succeeding("PMI_RANK=0 PMI_SIZE=2 " TUNE), "wide_2.json: note: no other tuner");
    SAME(records(), 2);
}

Test(launchers, ranks_that_do_not_know_their_count_divide_the_captures) {
    capture_wide(4);
    const char *output = succeeding("PALS_RANKID=0 " TUNE " & PALS_RANKID=1 " TUNE " && wait $!");
    SAME(occurrences(output, "written to"), 4);
    SAME(records(), 4);
}

Test(launchers, a_job_on_another_model_of_gpu_keeps_no_capture_from_this_one) {
    capture_wide(1);
    use_fake_driver();
    const char *output =
        shell("PMIX_RANK=1 \"$KLTUNE\" wide_1.json -t 600 --no-verify >other 2>&1 & until "
              "grep -qs measured kltune-journals/*; do kill -0 $! || exit; sleep "
              "0.02; done; PMIX_RANK=0 " TUNE " --no-verify; kill $!; wait")
            .output;
    CONTAINS(output, "written to");
}

#define ARRAY(step, max, count)                                                                    \
    "export SLURM_ARRAY_JOB_ID=77 SLURM_ARRAY_TASK_MIN=0 SLURM_ARRAY_TASK_STEP=" #step             \
    " SLURM_ARRAY_TASK_MAX=" #max " SLURM_ARRAY_TASK_COUNT=" #count "; "

Test(launchers, an_array_that_is_a_list_is_divided_evenly) {
    capture_wide(4);
    for (int i = 0; i < 4; i++) {
        const char *output =
            succeeding(text_of(ARRAY(1, 12, 4) "SLURM_ARRAY_TASK_ID=%d " TUNE " -f", 4 * i));
        CONTAINS(output, text_of("shard %d/4, going by SLURM_ARRAY_TASK_ID=%d,", i, 4 * i));
        SAME(occurrences(output, "written to"), 1);
        SAME(records(), i + 1);
    }
}

Test(launchers, tasks_of_an_uneven_array_get_a_shard_each) {
    capture_wide(8);
    const char *output = succeeding(
        ARRAY(4, 20, 8) "for id in 0 1 2 3 8 12 16 20; do { SLURM_ARRAY_TASK_ID=$id " TUNE
                        " >log$id 2>&1 || echo failed; } & done; wait; cat log*");
    LACKS(output, "failed");
    for (int i = 0; i < 8; i++)
        SAME(occurrences(output, text_of("this is shard %d/8", i)), 1);
    SAME(occurrences(output, "written to"), 8);
    SAME(records(), 8);
    /* A task that is requeued finds its place again. */
    CONTAINS(verdict_on(ARRAY(4, 20, 8) "SLURM_ARRAY_TASK_ID=2"),
             shell("grep -o 'shard ./8' log2 | tr -d '\n'").output);
}

Test(launchers, the_last_task_of_an_array_takes_what_a_cancelled_one_left) {
    capture_wide(3);
    succeeding(ARRAY(1, 2, 3) "SLURM_ARRAY_TASK_ID=0 " TUNE);
    SAME(records(), 1);
    SAME(occurrences(succeeding(ARRAY(1, 2, 3) "SLURM_ARRAY_TASK_ID=2 " TUNE), "written to"), 2);
    SAME(records(), 3);
}
