/* What the probes make of kernels that are right on the captured launch. */
#include <sched.h>
#include <stdlib.h>

#include "fixture.h"
#include "probed.kl.h"

SUITE(probing);

#define AS_USUAL(n) n, false, (kl_probed_Options){0, false}, zeros(), numbers(N + 4, 1, true)

static void *zeros(void) {
    static const float none[4 * N];
    void *memory = numbers(4 * (size_t)N, 0, false);
    OK(kl_memcpy(memory, none, sizeof none));
    return memory;
}

static const char *tune_launch(kl_status launched) {
    OK(launched);
    const char *output = kltune(0, "*.json");
    OK(kl_configure_capture(""));
    kl_wisdom_reload();
    return output;
}

#define TUNED(launch) (kl_configure_capture("*"), tune_launch(launch))

static long speed_for(kl_kernel *kernel, const kl_arg *args, size_t count) {
    kl_selection chosen;
    OK(kl_kernel_selection(kernel, NULL, args, count, &chosen));
    return strtol(strstr(chosen.config, "SPEED=") + strlen("SPEED="), NULL, 10);
}

static long speed_of_map(kl_kernel *kernel, int n, bool negates, int shift, uintptr_t in) {
    kl_probed_Options options = {shift, false};
    const kl_arg args[] = {kl_arg_bytes(&n, sizeof n), kl_arg_bytes(&negates, sizeof negates),
                           kl_arg_bytes(&options, sizeof options), kl_arg_bytes(&in, sizeof in),
                           kl_arg_bytes(&in, sizeof in)};
    return speed_for(kernel, args, sizeof args / sizeof *args);
}

static void has_only_record(const char *file, const char *config) {
    const char *wisdom = read_file(file);
    SAME(occurrences(wisdom, "\"config\""), 1);
    CONTAINS(wisdom, text_of("\n{\"config\": [%s", config));
    LACKS(wisdom, "requires");
}

Test(probing, a_sound_kernel_gets_no_condition) {
    const char *output = TUNED(kl_launch_sound(NULL, AS_USUAL(N)));
    LACKS(output, "a bug in");
    has_only_record("sound.wisdom", "2]");
    SAME(speed_of_map(kl_handle_sound(), 77, true, -3, 4), 2);
}

Test(probing, a_lost_tail_gets_a_condition_and_a_second_record) {
    const char *output = TUNED(kl_launch_lost_tail(NULL, AS_USUAL(N)));
    CONTAINS(output, "in the spec's 'restrictions'. The smallest: with n = 1 and ");
    CONTAINS(output, "other launches get {SPEED=1}");
    const char *report = kltune(0, "report --json");
    CONTAINS(report, "\"requires\": \"n % 8 == 0\", \"differs\": \"with n = 1 and ");
    CONTAINS(report, "\"fallback\": \"SPEED=1\"");
    CONTAINS(read_file("lost_tail.wisdom"), "\n#if {\"requires\": \"n % 8 == 0\", ");
    for (int n = 990; n < 1010; n++)
        SAME(speed_of_map(kl_handle_lost_tail(), n, false, 0, 256), n % 8 ? 1 : 2);
}

Test(probing, an_assumed_alignment_is_required) {
    TUNED(kl_launch_needs_alignment(NULL, AS_USUAL(N)));
    CONTAINS(read_file("needs_alignment.wisdom"), "\"requires\": \"alignment(in) >= 16\"");
    SAME(speed_of_map(kl_handle_needs_alignment(), N, false, 0, 48), 2);
    SAME(speed_of_map(kl_handle_needs_alignment(), N, false, 0, 56), 1);
}

Test(probing, a_flag_that_was_off_is_tried) {
    TUNED(kl_launch_ignores_flag(NULL, AS_USUAL(N)));
    SAME(speed_of_map(kl_handle_ignores_flag(), 33, false, 5, 4), 2);
    SAME(speed_of_map(kl_handle_ignores_flag(), N, true, 0, 256), 1);
}

Test(probing, a_struct_member_is_tried) {
    TUNED(kl_launch_ignores_member(NULL, AS_USUAL(N)));
    CONTAINS(read_file("ignores_member.wisdom"), "\"requires\": \"options.shift == 0\"");
}

Test(probing, an_unwritten_element_shows_though_it_held_the_right_value) {
    CONTAINS(TUNED(kl_launch_skips_zeros(NULL, AS_USUAL(N))), "with the captured arguments");
    has_only_record("skips_zeros.wisdom", "1]");
}

Test(probing, other_data_rejects_a_configuration) {
    CONTAINS(TUNED(kl_launch_assumes_positive(NULL, AS_USUAL(N))), "signed data");
    has_only_record("assumes_positive.wisdom", "1]");
}

/* The row's 36 is 32 + 4, and by chance also ghost * (nz + 2). */
Test(probing, strides_follow_the_sizes) {
    kl_probed_Grid grid = {32, 32, 16, 2, 36, 36 * 36};
    size_t cells = (size_t)grid.plane * 20;
    setenv("KERNEL_LAUNCHER_LOG", "debug", 1);
    /* Threads that collide can earn a condition by chance, unless they run one at a time. */
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    SAME(sched_setaffinity(0, sizeof one, &one), 0);
    const char *output =
        TUNED(kl_launch_pitched(NULL, grid, numbers(cells, 0, true), numbers(cells, 1, true)));
    if (kl_policy_location(NULL) == KL_LOCATION_HOST)
        has_only_record("pitched.wisdom", "2, ");
    CONTAINS(read_file("pitched.wisdom"), "\"config\": [2, ");
    CONTAINS(output, "grid.nz = 1 passed");
}

Test(probing, indices_stay_in_range_as_the_table_changes) {
    TUNED(kl_launch_gathered(NULL, N, N + 20, zeros(), numbers(N, 9, false),
                             numbers(N + 20, 1, true)));
    has_only_record("gathered.wisdom", "2]");
}

Test(probing, indices_stay_inside_a_variable) {
    int kinds[N];
    for (int i = 0; i < N; i++)
        kinds[i] = 5 * i % 8;
    void *on_device = zeros();
    OK(kl_memcpy(on_device, kinds, sizeof kinds));
    OK(kl_set_by_kind_kind_weights(NULL, (float[8]){1, 2, 3, 4, 5, 6, 7, 8}, 8));
    TUNED(kl_launch_by_kind(NULL, N, 64, zeros(), on_device));
    has_only_record("by_kind.wisdom", "2]");
}

Test(probing, each_member_has_its_own_type_and_scale) {
    TUNED(kl_launch_particles(NULL, N, zeros()));
    CONTAINS(shell("cat kltune-journals/*").output, "elements of 'out[].energy' differ");
    has_only_record("particles.wisdom", "1]");
}

Test(probing, a_variable_that_the_spec_does_not_list_is_compared) {
    TUNED(kl_launch_counted(NULL, N, zeros()));
    SAME(in_journals("'visits' differ"), 1);
    has_only_record("counted.wisdom", "1]");
}

Test(probing, scratch_may_differ_and_grow) {
    TUNED(kl_launch_staged(NULL, N, zeros(), numbers(N, 0, false)));
    has_only_record("staged.wisdom", "2]");
}

Test(probing, adding_to_what_lies_past_the_end_shows) {
    TUNED(kl_launch_adds_past_end(NULL, AS_USUAL(N)));
    CONTAINS(read_file("adds_past_end.wisdom"), "\"requires\": \"n % 8 == 0\"");
}

Test(probing, a_ticket_starts_at_zero_and_a_sorted_input_stays_sorted) {
    TUNED(kl_launch_binned(NULL, N, numbers(8, 20, true), numbers(N, 1, true), zeros(), zeros(),
                           zeros()));
    has_only_record("binned.wisdom", "2]");
}

Test(probing, an_unread_output_a_large_number_and_a_null_pointer_are_tried) {
    TUNED(kl_launch_blended(NULL, N, 0.5F, 3, zeros(), numbers(N, 1, true)));
    const void *bias = &bias;
    const size_t beyond = (size_t)1 << 33;
    kl_kernel *kernel = kl_handle_blended();
    SAME(speed_for(kernel, KL_ARGS(N, 0.5F, (size_t)3, bias, bias)), 2);
    SAME(speed_for(kernel, KL_ARGS(N, 0.0F, (size_t)3, bias, bias)), 1);
    SAME(speed_for(kernel, KL_ARGS(N, 0.5F, beyond, bias, bias)), 1);
    SAME(speed_for(kernel, KL_ARGS(N, 0.5F, (size_t)3, bias, NULL)), 1);
}

#define RESULT(speed, time) "\"" #speed "\": {\"SPEED\": " #speed ", \"time\": " #time "}"

static const char *import(int status, const char *options) {
    write_file("results", "{\"device_name\": \"G\", \"kernel_name\": \"skips_zeros\", "
                          "\"problem_size\": 1000, \"tune_params_keys\": [\"SPEED\"], \"cache\": "
                          "{" RESULT(0, 3) ", " RESULT(1, 2) ", " RESULT(2, 1) "}}");
    const json_t *environment = json_object_get(json_file("skips_zeros_1000.json"), "environment");
    return kltune(status,
                  text_of("import results --cc 80 --device '%s' %s",
                          json_string_value(json_object_get(environment, "device_name")), options));
}

Test(probing, import_probes_with_a_capture_and_is_otherwise_unverified) {
    OK(kl_configure_capture("*"));
    OK(kl_launch_skips_zeros(NULL, AS_USUAL(N)));
    CONTAINS(import(0, ""), "; unverified");
    CONTAINS(read_file("skips_zeros.wisdom"), "\"verified\": false");
    LACKS(import(0, "--capture skips_zeros_1000.json"), "unverified");
    has_only_record("skips_zeros.wisdom", "1]");
    CONTAINS(read_file("skips_zeros.wisdom"), "\"fingerprint\"");
    CONTAINS(import(1, "--force"), "an unverified one never replaces");
}
