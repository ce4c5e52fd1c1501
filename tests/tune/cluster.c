#include <stdlib.h>

#include "fixture.h"

SUITE(cluster);

#define MPIRUN "mpirun --allow-run-as-root --oversubscribe --mca btl self -n 3 "

static void check_no_repeats(size_t expected) {
    SAME(in_journals(MEASURED), expected);
    cr_assert_str_empty(
        shell("grep -h measured kltune-journals/* | cut -d] -f1 | sort | uniq -d").output);
}

/* 200 configurations that share one binary. */
static void capture_a_space(void) {
    OK(kl_kernel_capture_next(kl_handle_wide()));
    OK(kl_launch_wide(NULL, N, numbers(N, 0, false)));
    json_t *capture = json_file("wide_1000.json");
    json_t *parameters = json_object_get(json_object_get(capture, "config_space"), "parameters");
    const size_t kept[] = {10, 10, 2};
    for (size_t i = 0; i < 3; i++)
        while (json_array_remove(json_object_get(json_array_get(parameters, i), "values"),
                                 kept[i]) == 0)
            continue;
    json_array_clear(json_object_get(json_object_get(capture, "config_space"), "restrictions"));
    json_array_clear(json_object_get(json_object_get(capture, "launcher"), "restrictions"));
    SAME(json_dump_file(capture, "wide_1000.json", 0), 0);
}

static void need_mpi(void) {
    if (shell("command -v mpirun").status != 0)
        cr_skip_test("there is no mpirun");
}

Test(cluster, ranks_that_all_capture_leave_one_whole_capture) {
    need_mpi();
    outcome result = shell("KERNEL_LAUNCHER_CAPTURE=update " MPIRUN "\"$TUNED_APP\" 20000 1");
    cr_assert_eq(result.status, 0, "%s", result.output);
    SAME(occurrences(result.output, "captured in"), 1);
    SAME(count_files("update_*"), 4);
    kltune(0, "update_20000.json -n 1 -i 1 -t 1");
}

Test(cluster, ranks_share_one_space_without_repeats) {
    need_mpi();
    capture_a_space();
    outcome result = shell(MPIRUN "\"$KLTUNE\" wide_1000.json -s exhaustive");
    cr_assert_eq(result.status, 0, "%s", result.output);
    CONTAINS(result.output, "shard 2/3");
    check_no_repeats(200);
    SAME(strtol(shell("grep -l measured kltune-journals/* | wc -l").output, NULL, 10), 3);
    CONTAINS(read_file("wide.wisdom"), "\"evaluations\": 200");
    cr_assert_eq(occurrences(read_file("wide.wisdom"), "\"config\""), 1, "%s%s", result.output,
                 read_file("wide.wisdom"));
}

Test(cluster, the_share_of_a_rank_that_dies_falls_to_the_others) {
    capture_a_space();
    shell("\"$KLTUNE\" wide_1000.json --shard 1/2 -s exhaustive & until [ \"$(cat "
          "kltune-journals/* 2>/dev/null | wc -l)\" -gt 5 ]; do kill -0 $! || exit; sleep 0.01; "
          "done; kill -KILL $!; wait");
    cr_assert_geq(in_journals(MEASURED), 5);
    kltune(0, "wide_1000.json --shard 0/2 -s exhaustive");
    check_no_repeats(200);
    SAME(count_files("wide.wisdom"), 1);
}

Test(cluster, tasks_of_a_job_array_divide_the_captures_and_write_one_file) {
    capture_wide(6);
    outcome result =
        shell("export SLURM_ARRAY_TASK_MIN=5 SLURM_ARRAY_TASK_STEP=2 SLURM_ARRAY_TASK_COUNT=3 "
              "SLURM_PROCID=0 SLURM_NTASKS=4; for id in 5 7 9; do SLURM_ARRAY_TASK_ID=$id "
              "\"$KLTUNE\" wide_*.json -n 2 >log$id 2>&1 & done; wait; grep -c 'written to' log*");
    /* On a slow machine, the last takes over what the others have not come to. */
    LACKS(result.output, ":0");
    CONTAINS(read_file("log7"), "Its share is wide_2.json, wide_5.json;");
    SAME(occurrences(shell("cat log*").output, "written to"), 6);
    SAME(occurrences(read_file("wide.wisdom"), "\"config\""), 6);
    SAME(in_journals(MEASURED), 12);
}

Test(cluster, each_device_is_a_shard) {
    capture_a_space();
    CONTAINS(kltune(0, "wide_1000.json --devices 0,0 -s random -t 600"), "shard 1/2");
    check_no_repeats(200);
    CONTAINS(kltune(0, "wide_1000.json --devices all -f"), "200 in the journal");
}
