/* Kernels do through launchers what they do in nvcc's build, on either location. */
#include <stdlib.h>

#include "fixture.h"
#include "meaning.kl.h"

SUITE(meaning);

static int read_int(const int *memory, size_t index) {
    int value;
    OK(kl_synchronize(NULL));
    OK(kl_memcpy(&value, memory + index, sizeof value));
    return value;
}

static bool is_on_gpu(void) {
    return kl_policy_location(NULL) == KL_LOCATION_DEVICE;
}

Test(meaning, variables_have_one_value_in_every_kernel_and_configuration) {
    int *out = numbers(9, 0, false);
    OK(kl_set_bump_step(NULL, &(float){3}, 1));
    OK(kl_launch_add(NULL, out));
    OK(kl_launch_add_with(POLICY(.config = "AMOUNT=2"), out));
    OK(kl_launch_add(NULL, out));
    SAME(read_int(out, 0), 12);
    OK(kl_launch_report(NULL, out));
    static const int expected[] = {104, 6, 603, 3, 3, 13, 10, 3, -1};
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        SAME(read_int(out, i), expected[i]);
}

Test(meaning, setters_and_getters_reach_the_owner) {
    int *out = numbers(9, 0, false);
    int total;
    float step;
    OK(kl_get_add_total(NULL, &total, 1));
    SAME(total, 100);
    OK(kl_get_add_step(NULL, &step, 1));
    SAME(step, 1);
    OK(kl_set_bump_total(NULL, &(int){7}, 1));
    OK(kl_launch_bump(NULL, out));
    OK(kl_launch_extended_bump(NULL, out));
    SAME(read_int(out, 0), 8);
    OK(kl_get_halve_total(NULL, &total, 1));
    SAME(total, 9);
    FAILS(kl_get_add_total(NULL, &total, 2), KL_ERROR_ARGUMENT, "do not fit");
}

Test(meaning, a_value_set_first_reaches_an_owner_without_that_setter) {
    int *out = numbers(9, 0, false);
    OK(kl_set_bump_total(NULL, &(int){7}, 1));
    OK(kl_launch_report(NULL, out));
    SAME(read_int(out, 0), 7);
}

Test(meaning, the_owner_outlasts_a_limit_on_binaries_and_other_defines_stay_apart) {
    int *out = numbers(1, 0, false);
    for (int i = 0; i < 4; i++)
        OK(kl_launch_add_with(POLICY(.config = i % 2 ? "AMOUNT=2" : "AMOUNT=1", .max_binaries = 1),
                              out));
    OK(kl_launch_bump_apart(NULL, out));
    SAME(read_int(out, 0), 100);
    OK(kl_launch_bump(NULL, out));
    SAME(read_int(out, 0), 106);
}

Test(meaning, macros_and_branches_reach_the_shared_variable_too) {
    int *out = numbers(3, 0, false);
    OK(kl_launch_bump(NULL, out));
    OK(kl_launch_awkward_with(POLICY(.config = "AMOUNT=2"), out));
    OK(kl_launch_awkward_with(POLICY(.config = "AMOUNT=3"), out));
    SAME(read_int(out, 0), 101 + sizeof "total");
    SAME(read_int(out, 1), 101);
    SAME(read_int(out, 2), 22);
}

Test(meaning, baked_values_keep_their_types) {
    int *out = numbers(4, 5, false);
    OK(kl_launch_typed(NULL, 70000, 2000000000, INT64_MIN, (kl_meaning_Sizes){7, -3},
                       (size_t *)out));
    SAME(read_int(out, 0), 1);
    SAME(read_int(out, 2), 1);
}

Test(meaning, an_overload_whose_qualifier_comes_from_a_flag_is_kept) {
    float *x = numbers(1, 3, true);
    OK(kl_launch_halve(NULL, x));
    SAME(2 * float_at(x, 0), 3);
}

Test(meaning, an_integer_power_of_a_float_is_a_double) {
    float *x = numbers(1, 4097, true);
    OK(kl_launch_square_less(NULL, x, 4097 * 4097 - 1));
    SAME(float_at(x, 0), 1);
}

Test(meaning, a_zero_is_not_one_on_an_axis_that_the_kernel_reads) {
    int *out = numbers(1, 5, false);
    const kl_dim3 one = {1, 1, 1};
    FAILS(kl_launch_rows(NULL, (kl_dim3){1, 0, 0}, one, out), KL_ERROR_SHAPE, "has 0 for y");
    FAILS(kl_launch_rows_with(POLICY(.shape = &(kl_shape){.grid = {1, 0, 0}, .block = one}), one,
                              one, out),
          KL_ERROR_SHAPE, "has 0 for y");
    OK(kl_launch_rows(NULL, (kl_dim3){1, 0, 1}, one, out));
    SAME(read_int(out, 0), 5);
    OK(kl_launch_rows(NULL, (kl_dim3){1, 1, 0}, (kl_dim3){1, 0, 0}, out));
    SAME(read_int(out, 0), 1);
}

Test(meaning, a_system_macro_is_right_or_refused) {
    int *out = numbers(1, 5, false);
    setenv("CUDACXX", "/no/nvcc", 1);
    if (!is_on_gpu()) {
        FAILS(kl_launch_asks_the_system(NULL, out), KL_ERROR_COMPILE, "depends on NBBY");
        return;
    }
    OK(kl_launch_asks_the_system(NULL, out));
    SAME(read_int(out, 0), 8);
}

Test(meaning, a_kernel_of_nvcc_is_captured_tuned_and_launched) {
    int *out = numbers(N, 0, false);
    const int *in = numbers(N, 0, false);
    OK(kl_set_add_step(NULL, &(float){2}, 1));
    OK(kl_kernel_capture_next(kl_handle_extended()));
    OK(kl_launch_extended(NULL, N, out, in));
    CONTAINS(kltune(0, "extended_1000.json"), "2 tried");
    SAME(in_journals("\"status\": \"wrong\"") + in_journals("\"status\": \"compile"), 0);
    CONTAINS(kltune(1, "export extended_1000.json"), "nvcc");
    kl_wisdom_reload();
    kl_selection chosen;
    int n = N;
    OK(kl_kernel_selection(kl_handle_extended(), NULL, KL_ARGS(n, out, in), &chosen));
    SAME(chosen.match, KL_MATCH_EXACT);
    OK(kl_launch_extended_with(POLICY(.config = "threads=128"), N, out, in));
    SAME(read_int(out, 0), 10);
    SAME(read_int(out, N - 1), 2 * (N - 1));
}
