#include <stdlib.h>
#include <sys/resource.h>

#include "fixture.h"

SUITE(capturing);

static const json_t *argument_of(const char *path, size_t index) {
    return json_array_get(json_object_get(json_file(path), "arguments"), index);
}

static float first_float_in(const json_t *argument, const char *key) {
    float value = 0;
    FILE *file = fopen(json_string_value(json_object_get(argument, key)), "rb");
    cr_assert(file && fread(&value, sizeof value, 1, file) == 1 && fclose(file) == 0);
    return value;
}

Test(capturing, stores_inputs_and_what_changed) {
    setenv("KERNEL_LAUNCHER_CAPTURE", "other|up*", 1);
    run_update(N);
    SAME(first_float_in(argument_of("update_1000.json", 1), "file"), 1);
    SAME(first_float_in(argument_of("update_1000.json", 1), "reference_file") + 0.5F, 17);
    SAME(first_float_in(argument_of("update_1000.json", 2), "file"), 5);
    cr_assert(!json_object_get(argument_of("update_1000.json", 2), "reference_file"));
    SAME(count_files("update_*"), 5);
    LACKS(logged(), "warning");
}

Test(capturing, takes_each_size_once_after_the_skipped_launches) {
    setenv("KERNEL_LAUNCHER_TUNE", "1", 1);
    setenv("KERNEL_LAUNCHER_SKIP", "2", 1);
    setenv("KERNEL_LAUNCHER_DIR", "new földer/below", 1);
    const int sizes[] = {100, 200, 200, 200, 300, 200};
    for (size_t i = 0; i < 6; i++)
        run_update(sizes[i]);
    cr_assert_str_eq(shell("cd new*/below && ls *.json").output,
                     "update_200.json\nupdate_300.json\n");
    SAME(occurrences(logged(), "captured in"), 2);
}

Test(capturing, patterns_are_whole_keys_or_keys_with_a_size) {
    OK(kl_configure_capture("pdate,upd,updat?,update_*;update@20"));
    run_update(200);
    SAME(count_files("*.json"), 0);
    OK(kl_configure_capture("update@3*"));
    run_update(200);
    run_update(300);
    cr_assert_str_eq(shell("ls *.json").output, "update_300.json\n");
}

Test(capturing, a_bad_skip_turns_it_off) {
    setenv("KERNEL_LAUNCHER_CAPTURE", "*", 1);
    setenv("KERNEL_LAUNCHER_CAPTURE_SKIP", "-1", 1);
    run_update(N);
    SAME(count_files("*.json"), 0);
    CONTAINS(logged(), "is not a count");
}

Test(capturing, exact_wisdom_needs_force_unless_the_source_changed) {
    OK(kl_configure_gpu_name("card"));
    write_file("update.wisdom",
               "{\"version\": \"1.0\", \"tunable_parameters\": [\"threads\"]}\n" RECORD_ON(
                   "card", 90, "64", "100",
                   1) "{\"config\": [64], \"problem_size\": [200], \"time\": 1, \"source_hash\": "
                      "\"old\", \"environment\": {\"device_name\": \"card\"}}\n");
    if (kl_policy_location(NULL) == KL_LOCATION_HOST)
        SAME(shell("sed -i 's/\"card\"/&, \"location\": \"host\"/' update.wisdom").status, 0);
    OK(kl_configure_capture("update"));
    run_update(100);
    run_update(200);
    cr_assert_str_eq(shell("ls *.json").output, "update_200.json\n");
    OK(kl_configure_capture_force("update"));
    run_update(100);
    SAME(count_files("*.json"), 2);
}

Test(capturing, never_replaces_a_capture) {
    write_file("update_1000.json", "mine");
    capture_update();
    cr_assert_str_eq(read_file("update_1000.json"), "mine");
    SAME(count_files("update_*"), 1);
    CONTAINS(logged(), "delete it");
}

Test(capturing, stores_equal_data_once) {
    enum {
        LARGE = 700000
    };
    OK(kl_kernel_capture_next(kl_handle_flawed()));
    OK(kl_launch_flawed_with(POLICY(.config = "MODE=8"), LARGE, numbers(LARGE, 0, false),
                             numbers(LARGE, 0, false)));
    SAME(count_files("flawed_*.bin"), 2);
    /* A change in the last chunk alone is seen. */
    int *out = numbers(LARGE, 1, false);
    OK(kl_kernel_capture_next(kl_handle_flawed()));
    OK(kl_launch_flawed_with(POLICY(.config = "MODE=3"), LARGE - 1, out, numbers(LARGE, 0, false)));
    cr_assert(json_object_get(argument_of("flawed_699999.json", 1), "reference_file"));
}

Test(capturing, aliases_offsets_and_null_pointers_replay) {
    int *whole = (int *)numbers(40, 0, false) + 3;
    OK(kl_kernel_capture_next(kl_handle_aliased()));
    OK(kl_launch_aliased(NULL, whole, whole + 10, NULL, whole, numbers(8, 0, false)));
    SAME(json_integer_value(json_object_get(argument_of("aliased_1.json", 4), "size")), 32);
    SAME(count_files("aliased_*.bin"), 4);
    kltune(0, "aliased_1.json");
    SAME(in_journals("\"status\": \"ok\""), 4);
}

Test(capturing, names_what_cannot_be_replayed) {
    int *out = numbers(2, 5, false);
    int result;
    OK(kl_kernel_capture_next(kl_handle_indirect()));
    OK(kl_launch_indirect(NULL, (kl_tuned_View){NULL}, numbers(4, 0, false), out));
    CONTAINS(logged(), "cannot be replayed: 'table' (int **)");
    OK(kl_memcpy(&result, out, sizeof result));
    SAME(result, 1);
    SAME(count_files("indirect*"), 0);
}

Test(capturing, a_length_past_the_allocation_is_refused) {
    OK(kl_kernel_capture_next(kl_handle_aliased()));
    int *whole = numbers(12, 0, false);
    OK(kl_launch_aliased(NULL, whole, whole, NULL, whole, numbers(8, 0, false)));
    CONTAINS(logged(), "the 20 elements that 'buffers' gives 'whole' do not fit");
}

Test(capturing, a_failed_write_leaves_nothing_and_launches_anyway) {
    enum {
        LARGE = 300000
    };
    run_update(LARGE);
    SAME(setrlimit(RLIMIT_FSIZE, &(struct rlimit){LARGE, RLIM_INFINITY}), 0);
    OK(kl_configure_capture("update"));
    run_update(LARGE);
    CONTAINS(logged(), "warning: update: not captured: cannot write");
    SAME(count_files("update_*"), 0);
    write_file("file", "");
    OK(kl_configure_capture_dir("file/below"));
    run_update(N);
    CONTAINS(logged(), "not captured: cannot create file/below");
}

Test(capturing, a_kernel_made_at_run_time_tunes_with_its_policy) {
    kl_spec spec = {.size = sizeof spec,
                    .name = "made/at<run time>",
                    .function = "made",
                    .sources = KL_LIST(
                        kl_source, {"made.cu", "// caf\xe9\n__global__ void made(int *out) { "
                                               "out[threadIdx.x] = EXTRA + gridDim.x + 0 * V; }"}),
                    .tune = KL_LIST(kl_tunable, {.name = "V", .values = "0.5f, 2, true"})};
    kl_kernel *kernel;
    OK(kl_kernel_create(&spec, &kernel));
    OK(kl_kernel_capture_next(kernel));
    int *out = numbers(8, 100, false);
    OK(kl_kernel_launch(kernel,
                        POLICY(.shape = &(kl_shape){.grid = {3, 1, 1}, .block = {8, 1, 1}},
                               .options = KL_STRINGS("-DEXTRA=4")),
                        KL_ARGS(out)));
    kltune(0, "made_at_run_time__1.json");
    SAME(in_journals(MEASURED), 3);
    LACKS(shell("cat kltune-journals/*").output, "reason");
    CONTAINS(read_file("made_at_run_time_.wisdom"), "\"key\": \"made/at<run time>\"");
    kl_kernel_destroy(kernel);
}
