#include "fixture.h"

SUITE(binaries);

Test(binaries, one_for_each_baked_value) {
    for (int i = 0; i < 6; i++) {
        OK(kl_launch_baked(NULL, i % 2 ? -5 : 7, i, NULL));
        CONTAINS(LAST.function->name, i % 2 ? "ILin5E" : "ILi7E");
    }
    SAME(fake.loads, 2);
}

Test(binaries, keyed_on_what_is_baked_and_not_on_its_source) {
    float weights[3] = {1, 2, 3};
    kl_basic_Extent extent = {{1, 2}, -1};
    OK(kl_launch_weighted(NULL, weights, 1, 5, extent, NULL));
    extent.sizes[0] = 9;
    OK(kl_launch_weighted(NULL, weights, 1, 6, extent, NULL));
    SAME(fake.loads, 1);
    weights[2] = 4;
    OK(kl_launch_weighted(NULL, weights, 1, 6, extent, NULL));
    extent.sign = 1;
    OK(kl_launch_weighted(NULL, weights, 1, 6, extent, NULL));
    OK(kl_launch_weighted(NULL, weights, 1, 1001, extent, NULL));
    SAME(fake.loads, 4);
}

Test(binaries, the_least_recently_used_goes_first) {
    static const int values[] = {1, 2, 1, 2, 1, 3, 1, 2};
    static const int loads[] = {1, 2, 2, 2, 2, 3, 3, 4};
    /* The first binary of the source owns its variable, and would stay. */
    OK(kl_kernel_prepare(kl_handle_lookup(), NULL, KL_NO_ARGS));
    fake.loads = 0;
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        OK(kl_launch_baked_with(POLICY(.max_binaries = 2), values[i], 0, NULL));
        SAME(fake.loads, loads[i]);
        cr_assert_leq(fake.loads - fake.unloads, 2);
    }
}

Test(binaries, what_a_graph_or_the_caller_holds_is_never_freed) {
    CUstream stream = fake_new_stream(fake_new_context(0));
    const kl_policy *policy = POLICY(.stream = stream, .max_binaries = 1);
    kl_function given;
    OK(kl_kernel_function(kl_handle_baked(), policy, KL_ARGS(50, 0LL, NULL), &given));
    OK(kl_launch_baked_with(policy, 51, 0, NULL));
    fake_begin_capture(stream);
    OK(kl_launch_baked_with(policy, 51, 0, NULL));
    CUfunction captured = LAST.function;
    stream->is_capturing = false;
    for (int value = 0; value < 4; value++)
        OK(kl_launch_baked_with(policy, value, 0, NULL));
    SAME(fake.unloads, 3);
    CONTAINS(given->name, "Li50E");
    CONTAINS(captured->name, "Li51E");
}

Test(binaries, a_failed_record_does_not_evict_the_working_one) {
    fake.max_threads = 512;
    write_file("fill.wisdom", FILL_HEADER RECORD("32, 3", "100", 1) RECORD("1024, 4", "100", 2)
                                  RECORD("32, 2", "100", 3));
    for (int n = 100; n < 110; n++)
        OK(kl_launch_fill_with(POLICY(.max_binaries = 1), n, NULL));
    SAME(fake.loads, 2);
    FAILS(kl_launch_fill_with(POLICY(.block_size = {2048, 1, 1}), 100, NULL), KL_ERROR_SHAPE,
          "max_block_dim_x");
    SAME(fake.loads, 2);
}

Test(binaries, preparing_counts_as_a_use) {
    const kl_policy *policy = POLICY(.max_binaries = 2);
    static const int values[] = {1, 2, 1, 3, 1};
    for (size_t i = 0; i < 5; i++)
        OK(kl_prepare_baked_with(policy, values[i], 0, NULL));
    SAME(fake.loads, 3);
}

Test(binaries, a_symbol_of_varying_length_takes_what_it_holds) {
    kl_spec spec = {
        .name = "k",
        .sources = KL_LIST(
            kl_source,
            {"k.cu", "__constant__ int w[N]; __global__ void k(int i, int *x) { *x = w[i]; }"}),
        .tune = KL_LIST(kl_tunable, {.name = "N", .values = "1, 3"}),
        .symbols = KL_LIST(kl_symbol, {.name = "w"}),
        .grid_size = {"1"},
        .block_size = {"1"}};
    kl_kernel *kernel;
    static const int values[] = {1, 2, 3};
    OK(kl_kernel_create(&spec, &kernel));
    OK(kl_kernel_launch(kernel, NULL, KL_ARGS(0, NULL)));
    OK(kl_kernel_set_symbol(kernel, NULL, "w", values, sizeof values));
    cr_assert_arr_eq(fake_symbol(LAST.function, "w"), values, sizeof(int));
    OK(kl_kernel_launch(kernel, POLICY(.config = "N=3"), KL_ARGS(0, NULL)));
    cr_assert_arr_eq(fake_symbol(LAST.function, "w"), values, sizeof values);
    kl_kernel_destroy(kernel);
}

Test(binaries, symbols_hold_in_every_binary) {
    OK(kl_set_lookup_table(NULL, (int[]){1, 2, 3, 4}, 4));
    OK(kl_launch_lookup(NULL, 0, NULL));
    CUfunction first = LAST.function;
    OK(kl_set_lookup_table(NULL, (int[]){9}, 1));
    OK(kl_launch_lookup_with(POLICY(.config = "VARIANT=1"), 0, NULL));
    cr_assert_neq(first, LAST.function);
    static const int expected[] = {9, 2, 3, 4};
    cr_assert_arr_eq(fake_symbol(first, "table"), expected, sizeof expected);
    cr_assert_arr_eq(fake_symbol(LAST.function, "table"), expected, sizeof expected);
    FAILS(kl_set_lookup_table(NULL, expected, 5), KL_ERROR_ARGUMENT,
          "20 bytes do not fit in the 16");
    FAILS(kl_kernel_set_symbol(kl_handle_lookup(), NULL, "tabel", expected, 4), KL_ERROR_ARGUMENT,
          "'table'");
    LACKS(logged(), "never set");
}

Test(binaries, a_symbol_that_was_never_set_warns_once) {
    OK(kl_launch_lookup(NULL, 0, NULL));
    OK(kl_launch_lookup_with(POLICY(.config = "VARIANT=1"), 0, NULL));
    SAME(occurrences(logged(), "never set"), 1);
    CONTAINS(logged(), "'table'");
}

Test(binaries, settings_hold_for_present_and_future_ones_in_every_context) {
    CUstream elsewhere = fake_new_stream(fake_new_context(0));
    OK(kl_launch_fill(elsewhere, 10, NULL));
    OK(kl_launch_fill(NULL, 10, NULL));
    OK(kl_kernel_set_cache_config(kl_handle_fill(), KL_CACHE_PREFER_SHARED));
    OK(kl_kernel_set_shared_mem_config(kl_handle_fill(), KL_SHARED_MEM_EIGHT_BYTE_BANKS));
    SAME(LAST.function->cache_config, CU_FUNC_CACHE_PREFER_SHARED);
    OK(kl_launch_fill(elsewhere, 10, NULL));
    SAME(LAST.function->cache_config, CU_FUNC_CACHE_PREFER_SHARED);
    OK(kl_launch_fill_with(POLICY(.config = "ITEMS=2"), 10, NULL));
    SAME(LAST.function->shared_config, CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE);
    FAILS(kl_kernel_set_attribute(kl_handle_fill(), KL_ATTRIBUTE_SHARED_MEMORY_CARVEOUT, 101),
          KL_ERROR_ARGUMENT, "-1 to 100");
    FAILS(
        kl_kernel_set_attribute(kl_handle_fill(), KL_ATTRIBUTE_MAX_DYNAMIC_SHARED_MEMORY, 1 << 20),
        KL_ERROR_SHAPE, "optin");
    OK(kl_launch_fill(NULL, 10, NULL));
}

Test(binaries, a_call_beats_the_specs_attributes) {
    OK(kl_kernel_set_attribute(kl_handle_saturating(), KL_ATTRIBUTE_SHARED_MEMORY_CARVEOUT, 75));
    OK(kl_launch_saturating(NULL, 0, NULL));
    SAME(LAST.function->cache_config, CU_FUNC_CACHE_PREFER_L1);
    kl_attributes attributes;
    OK(kl_kernel_attributes(kl_handle_saturating(), NULL, KL_NO_ARGS, &attributes));
    cr_assert(attributes.shared_memory_carveout == 75 && attributes.registers == 17 &&
              attributes.binary_version == 90);
    FAILS(kl_kernel_attributes(kl_handle_baked(), NULL, KL_NO_ARGS, &attributes), KL_ERROR_ARGUMENT,
          "bakes");
}

static const char *supply(const char *name, void *text) {
    return strcmp(name, "extra.h") == 0 ? text : NULL;
}

Test(binaries, a_policy_can_add_code) {
    const char *const *options = KL_STRINGS("-DWITH_EXTRA");
    FAILS(kl_launch_extensible_with(POLICY(.options = options), 1, NULL), KL_ERROR_COMPILE,
          "extra.h");
    FAILS(kl_launch_extensible_with(POLICY(.options = options, .source_callback = supply,
                                           .source_user = "#error from the callback"),
                                    1, NULL),
          KL_ERROR_COMPILE, "from the callback");
    write_file("first.h", "#error from the header");
    FAILS(kl_launch_extensible_with(POLICY(.headers = KL_STRINGS("first.h")), 1, NULL),
          KL_ERROR_COMPILE, "from the header");
    write_file("include/extra.h", "#error from the folder");
    OK(kl_configure_include("include"));
    FAILS(kl_launch_extensible_with(POLICY(.options = options), 1, NULL), KL_ERROR_COMPILE,
          "from the folder");
    FAILS(kl_launch_extensible_with(POLICY(.options = KL_STRINGS("--no-such")), 1, NULL),
          KL_ERROR_COMPILE, "no-such");
    OK(kl_launch_extensible(NULL, 1, NULL));
}
