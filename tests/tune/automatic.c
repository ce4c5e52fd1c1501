/* Automatic tunables change no result, and are refused where they could. */
#include <stdlib.h>

#include "automatic.kl.h"
#include "fixture.h"

SUITE(automatic);

enum {
    COUNT = 2048
};

typedef kl_status (*launcher)(const kl_policy *policy, int *out);
typedef kl_status (*counting_launcher)(const kl_policy *policy, int n, int *out);

static const int *read_back(const void *memory) {
    static int copies[2][COUNT];
    static size_t turn;
    OK(kl_synchronize(NULL));
    OK(kl_memcpy(copies[++turn % 2], memory, sizeof copies[0]));
    return copies[turn % 2];
}

static void keeps_result(launcher launch, const char *plain, const char *pin) {
    int *wanted = numbers(COUNT, 0, false);
    int *got = numbers(COUNT, 0, false);
    cr_assert_arr_eq(read_back(wanted), read_back(got), COUNT * sizeof(int));
    OK(launch(POLICY(.config = plain), wanted));
    cr_assert_arr_neq(read_back(wanted), read_back(got), COUNT * sizeof(int));
    OK(launch(POLICY(.config = pin), got));
    cr_assert_arr_eq(read_back(wanted), read_back(got), COUNT * sizeof(int), "with %s", pin);
}

static kl_status launch_indices(const kl_policy *policy, int *out) {
    return kl_launch_indices_with(policy, 43, 21, out);
}

static kl_status launch_sized(const kl_policy *policy, int *out) {
    return kl_launch_sized_at_launch_with(policy, (kl_dim3){43, 21, 1}, (kl_dim3){5, 3, 1}, 43, 21,
                                          out);
}

static kl_status launch_by_nvcc(const kl_policy *policy, int *out) {
    return kl_launch_by_nvcc_with(policy, 43, 21, out);
}

static kl_status launch_weighted(const kl_policy *policy, int *out) {
    kl_automatic_Grid grid = {N, 5, numbers(5, 1, true), true};
    return kl_launch_weighted_with(policy, grid, numbers(N, 3, true), (float *)out);
}

static kl_status launch_pack(const kl_policy *policy, int *out) {
    return kl_launch_pack_with(policy, N, out, 5, 70000);
}

static kl_status launch_by_default(const kl_policy *policy, int *out) {
    return kl_launch_by_default_with(policy, N, out);
}

static kl_status launch_overloaded(const kl_policy *policy, int *out) {
    return kl_launch_overloaded_with(policy, N, NULL, out, 0);
}

static kl_status launch_shared(const kl_policy *policy, int *out) {
    return kl_launch_through_shared_with(policy, N, out);
}

static kl_status launch_by_occupancy(const kl_policy *policy, int *out) {
    return kl_launch_by_occupancy_with(policy, COUNT, out);
}

static kl_status launch_with_lambda(const kl_policy *policy, int *out) {
    return kl_launch_with_lambda_with(policy, N, out);
}

#define ALL "kl_bake=1, kl_restrict=1, kl_min_blocks=2, kl_block_x=96, kl_items=3"

Test(automatic, seeded_choices_give_the_same_threads) {
    for (int round = 0; round < 10; round++)
        keeps_result(round % 2 ? launch_indices : launch_sized, "",
                     text_of("kl_bake=%d, kl_restrict=%d, kl_block_x=%d, kl_block_y=%d, "
                             "kl_block_z=%d, kl_axes=%d, kl_items=%d",
                             (int)random_below(2), (int)random_below(2), (int)random_below(40),
                             (int)random_below(7), (int)random_below(3), (int)random_below(6),
                             (int)random_below(5)));
}

Test(automatic, every_kind_of_kernel_is_wrapped) {
    keeps_result(launch_weighted, "step=2", "step=2, " ALL);
    keeps_result(launch_pack, "", ALL);
    keeps_result(launch_by_default, "", ALL);
    keeps_result(launch_overloaded, "", ALL);
    keeps_result(launch_by_nvcc, "", ALL);
    keeps_result(launch_shared, "", "kl_bake=1, kl_restrict=1, kl_min_blocks=1");
    keeps_result(launch_with_lambda, "", "kl_bake=1, kl_restrict=1");
    keeps_result(launch_by_occupancy, "", "kl_bake=1");
}

Test(automatic, a_pin_shows_in_the_selection) {
    kl_selection chosen;
    OK(kl_configure_pins("indices: kl_block_x=256, kl_items=4, kl_axes=yxz"));
    OK(kl_kernel_selection(kl_handle_indices(), NULL, KL_ARGS(16, 4000, NULL), &chosen));
    cr_assert_str_eq(chosen.config, "kl_block_x=256, kl_items=4, kl_axes=yxz");
    SAME(chosen.match, KL_MATCH_PINNED);
    SAME(chosen.shape.block.x, 256);
    SAME(chosen.shape.grid.x, 4);
    SAME(chosen.shape.block.y * chosen.shape.grid.y, 16);
}

static void refuses(counting_launcher launch, const char *pin, const char *reason) {
    FAILS(launch(POLICY(.config = pin), 64, numbers(COUNT, 0, false)), KL_ERROR_CONFIG, reason);
}

Test(automatic, threads_that_could_notice_are_not_remapped) {
    refuses(kl_launch_through_helper_with, "kl_block_x=32", "outside its body's own threadIdx");
    refuses(kl_launch_through_shared_with, "kl_items=2", "shared memory");
    refuses(kl_launch_through_global_with, "kl_axes=1", "has bar.sync");
    refuses(kl_launch_spins_with, "kl_items=2", "volatile");
    refuses(kl_launch_takes_tickets_with, "kl_items=2", "and uses its result");
    refuses(kl_launch_adds_floats_with, "kl_items=2", "add.f32");
    refuses(kl_launch_prints_with, "kl_items=2", "calls vprintf");
    refuses(kl_launch_counts_in_block_with, "kl_block_x=32", ".cta");
    refuses(kl_launch_with_lambda_with, "kl_block_x=32", "without capturing");
}

Test(automatic, threads_that_could_see_each_others_writes_are_not_restricted) {
    refuses(kl_launch_through_global_with, "kl_restrict=1", "both reads and writes 'out'");
    refuses(kl_launch_spins_with, "kl_restrict=1", "volatile");
    refuses(kl_launch_takes_tickets_with, "kl_restrict=1", "atom");
    refuses(kl_launch_follows_with, "kl_restrict=1", "loaded from memory");
}

Test(automatic, bad_pins_say_why) {
    refuses(kl_launch_only_bakes_with, "kl_restrict=1", "'auto' does not list it");
    refuses(kl_launch_as_written_with, "kl_bake=1", "auto: false");
    refuses(kl_launch_prints_with, "kl_item=2", "did you mean 'kl_items'");
    refuses(kl_launch_prints_with, "kl_items=-1", "must be from 0 to 64");
    OK(kl_launch_as_written_with(POLICY(.config = "kl_bake=0, kl_items=1"), 1,
                                 numbers(1, 0, false)));
}

static void write_record(const char *key, const char *columns, const char *record) {
    write_file(text_of("%s.wisdom", key),
               text_of("{\"version\": \"1.0\", \"objective\": \"time\", \"key\": \"%s\", "
                       "\"tunable_parameters\": [%s]}\n"
                       "{%s, \"problem_size\": [1000], \"time\": 1, \"environment\": "
                       "{\"location\": \"%s\"}}\n",
                       key, columns, record, getenv("KERNEL_LAUNCHER_LOCATION")));
}

Test(automatic, each_launch_proves_its_pointers_apart) {
    write_record("weighted", "\"step\", \"kl_restrict\"", "\"config\": [1, 1]");
    float *out = numbers(N, 1, true);
    kl_automatic_Grid grid = {1, 3, numbers(3, 1, true), false};
    const float *in = numbers(1, 2, true);
    kl_selection chosen;
    OK(kl_kernel_selection(kl_handle_weighted(), NULL, KL_ARGS(KL_BYTES(grid), in, out), &chosen));
    cr_assert_str_eq(chosen.config, "step=1, kl_restrict=1");
    for (int i = 0; i < 3; i++)
        OK(kl_launch_weighted(NULL, grid, in, out + 9));
    SAME(float_at(out, 9), 10 + 3 * 12);
    grid.weights = out;
    OK(kl_launch_weighted(NULL, grid, in, out + 1));
    SAME(float_at(out, 1), (2 + 2 * 1) * 3 + 2 * 3);
    FAILS(kl_launch_weighted_with(POLICY(.config = "kl_restrict=1"), grid, in, out + 1),
          KL_ERROR_CONFIG, "'grid.weights' and 'out' may overlap");
}

static unsigned remainder_of(unsigned value, unsigned modulus) {
    for (unsigned round = 0; round < 100; round++)
        value = (value * 5 + round) % modulus;
    return value;
}

static void run_remainders(const kl_policy *policy, unsigned modulus, int step) {
    unsigned *out = numbers(COUNT, 0, false);
    OK(kl_launch_remainders_with(policy, N, modulus, step, out));
    SAME(read_back(out)[N - 1], remainder_of((unsigned)(N - 1 + step), modulus));
}

Test(automatic, a_record_bakes_what_it_requires_and_other_values_compile_nothing) {
    write_record("remainders", "\"kl_bake\"",
                 "\"config\": [1], \"requires\": \"modulus == 1009 && n == 1000\"");
    kl_configure_log(KL_LOG_DEBUG);
    for (int step = 0; step < 20; step++)
        run_remainders(NULL, step < 10 ? 1009 : 1000U + (unsigned)step, step);
    SAME(occurrences(logged(), "compiled {kl_bake=1}"), 1);
    SAME(occurrences(logged(), "compiled {"), 2);
}

Test(automatic, a_pin_bakes_each_launchs_values) {
    for (int step = 0; step < 6; step++)
        run_remainders(POLICY(.config = "kl_bake=1"), step < 4 ? 1009 : 77, 0);
}

/* Folded, the product would be rounded before the sum. */
Test(automatic, integers_that_become_floats_are_not_baked) {
    float *wanted = numbers(COUNT, -(4097 * 4097 - 1), true);
    float *got = numbers(COUNT, -(4097 * 4097 - 1), true);
    OK(kl_launch_mean(NULL, 1, 4097, wanted));
    kl_configure_log(KL_LOG_DEBUG);
    OK(kl_launch_mean_with(POLICY(.config = "kl_bake=1"), 1, 4097, got));
    cr_assert_arr_eq(read_back(wanted), read_back(got), sizeof(float));
    CONTAINS(logged(), "kl_bake leaves count as it is");
}

Test(automatic, the_count_of_a_shift_is_not_baked) {
    kl_configure_log(KL_LOG_DEBUG);
    OK(kl_launch_low_bits_with(POLICY(.config = "kl_bake=1"), COUNT, 8, numbers(COUNT, 0, false)));
    CONTAINS(logged(), "kl_bake leaves bits as it is");
    LACKS(logged(), "kl_bake leaves n ");
}

static void capture_remainders(void) {
    OK(kl_kernel_capture_next(kl_handle_remainders()));
    OK(kl_launch_remainders(NULL, COUNT, 1024, 0, numbers(COUNT, 0, false)));
}

Test(automatic, a_kernel_without_tunables_gains_from_its_constants) {
    capture_remainders();
    CONTAINS(kltune(0, "-n 6 remainders_2048.json"), "as fast as the kernel as written");
    CONTAINS(read_file("remainders.wisdom"), "modulus == 1024");
    kl_wisdom_reload();
    kl_configure_log(KL_LOG_DEBUG);
    kl_selection chosen;
    unsigned *out = numbers(COUNT, 0, false);
    OK(kl_kernel_selection(kl_handle_remainders(), NULL, KL_ARGS(COUNT, 1024U, 0, out), &chosen));
    CONTAINS(chosen.config, "kl_bake=1");
    CONTAINS(logged(), "is in the cache");
    OK(kl_launch_remainders(NULL, COUNT, 1024, 0, out));
    SAME(read_back(out)[7], remainder_of(7, 1024));
    run_remainders(NULL, 1009, 0);
    CONTAINS(kltune(0, "-n 6 remainders_2048.json"), "skipped");
}

static const char *tune_fragile(bool faults) {
    OK(kl_kernel_capture_next(kl_handle_fragile()));
    OK(kl_launch_fragile(NULL, COUNT, 1024, faults, 2, numbers(COUNT, 0, false)));
    return kltune(0, "fragile_2048.json");
}

Test(automatic, a_variant_that_faults_at_other_arguments_is_kept_from_them) {
    CONTAINS(tune_fragile(true), "so its record leaves them out");
    kl_wisdom_reload();
    kl_selection chosen;
    unsigned *out = numbers(COUNT, 0, false);
    OK(kl_kernel_selection(kl_handle_fragile(), NULL, KL_ARGS(COUNT, 1024U, (bool)true, 2.0F, out),
                           &chosen));
    CONTAINS(chosen.config, "kl_bake=1");
    OK(kl_launch_fragile(NULL, COUNT, 1024, true, -2, out));
    SAME(read_back(out)[7], remainder_of(7, 1024));
}

Test(automatic, one_that_gives_other_bits_there_is_rejected) {
    CONTAINS(tune_fragile(false), "1 gave other bits");
}

static double figure_in(const char *record, const char *key) {
    const char *found = strstr(record, key);
    cr_assert_not_null(found, "%s", record);
    return strtod(found + strlen(key), NULL);
}

/* Two finals time the two records, so a machine that slows down must not change their order. */
Test(automatic, a_variants_time_is_in_proportion_to_the_record_that_it_follows) {
    OK(kl_kernel_capture_next(kl_handle_tuned_remainders()));
    OK(kl_launch_tuned_remainders(NULL, COUNT, 1024, 0, numbers(COUNT, 0, false)));
    kltune(0, "-n 8 tuned_remainders_2048.json");
    const char *wisdom = read_file("tuned_remainders.wisdom");
    const char *variant = strstr(wisdom, "\n#");
    cr_assert_not_null(variant, "%s", wisdom);
    CONTAINS(variant, "modulus == 1024");
    cr_assert(figure_in(variant, "\"default_time\":") == figure_in(wisdom, "\"time\":"), "%s",
              wisdom);
    CONTAINS(kltune(0, "--force -n 2 tuned_remainders_2048.json"), "an earlier variant is removed");
    LACKS(read_file("tuned_remainders.wisdom"), "modulus == 1024");
}

Test(automatic, a_record_requires_every_integer_whatever_its_name) {
    const kl_dim3 threads = {256, 1, 1};
    OK(kl_kernel_capture_next(kl_handle_clashing()));
    OK(kl_launch_clashing(NULL, threads, threads, 1024, 6, numbers(COUNT, 0, false)));
    kltune(0, "-n 4 clashing_256.json");
    CONTAINS(read_file("clashing.wisdom"), "launch_block_size.x == 256");
    CONTAINS(read_file("clashing.wisdom"), " block_size == 1024 && problem_size == 6");
}

Test(automatic, pointers_inside_structs_are_captured_with_their_allocations) {
    float *arena = numbers(N + 10, 1, true);
    kl_automatic_Grid grid = {N, 4, arena + 3, true};
    OK(kl_kernel_capture_next(kl_handle_weighted()));
    OK(kl_launch_weighted(NULL, grid, arena + 10, numbers(N, 0, true)));
    const json_t *capture = json_file("weighted_1000.json");
    const json_t *pointer = json_array_get(json_object_get(capture, "pointers"), 0);
    SAME(json_integer_value(json_object_get(capture, "capture_version")), 2);
    SAME(json_integer_value(json_object_get(pointer, "offset")), 3 * sizeof(float));
    SAME(count_files("weighted_*.bin"), 3);
    CONTAINS(kltune(0, "-n 4 weighted_1000.json"), "1 of 2 gave a wrong result");
    SAME(in_journals("\"status\": \"fault\""), 0);
}

Test(automatic, a_launch_that_changes_nothing_gives_way_to_a_later_one) {
    int *out = numbers(N, 0, false);
    OK(kl_launch_through_helper(NULL, N, out));
    OK(kl_configure_capture("through_helper"));
    for (int i = 0; i < 3; i++)
        OK(kl_launch_through_helper(NULL, N, out));
    LACKS(read_file("through_helper_1000.json"), "reference_file");
    for (int i = 0; i < 2; i++)
        OK(kl_launch_through_helper(NULL, N, numbers(N, 0, false)));
    CONTAINS(read_file("through_helper_1000.json"), "reference_file");
    SAME(count_files("through_helper_*.bin"), 2);
}

Test(automatic, launches_in_one_large_allocation_share_its_chunks) {
    enum {
        MIB = (1 << 20) / sizeof(int)
    };
    int *arena = numbers(64 * (size_t)MIB, 0, false);
    OK(kl_configure_capture("*"));
    OK(kl_launch_through_helper(NULL, N, arena + 10 * (size_t)MIB));
    OK(kl_launch_through_shared(NULL, N, arena + 63 * (size_t)MIB));
    SAME(count_files("*.bin"), 64 + 2);
    kltune(0, "-n 1 through_shared_1000.json");
    SAME(in_journals("\"status\": \"ok\""), 2);
    shell("echo >> $(ls chunk_* | head -n 1)");
    CONTAINS(kltune(1, "-n 1 through_helper_1000.json"), "is damaged");
}
