/* Embedded wisdom and binaries: kernels/ahead.yaml, with kernels/wisdom. */
#include <unistd.h>

#include "ahead.kl.h"
#include "fixture.h"
#include "hide_nvrtc.h"
#include "unasked.kl.h"

SUITE(embedded);

#define ON_SECOND_DEVICE POLICY(.device = 1)

static kl_selection selection(int n) {
    kl_selection found;
    OK(kl_kernel_selection(kl_handle_ahead_fill(), NULL, KL_ARGS(n, (int *)NULL), &found));
    return found;
}

static size_t warnings(void) {
    return occurrences(logged(), "warning: ");
}

Test(embedded, needs_neither_compiler_nor_cache) {
    kl_configure_strict(true);
    OK(kl_launch_ahead_fill(NULL, 1024, NULL));
    LAUNCHED(8, 64);
    SAME(LAST.function->architecture, 90);
    OK(kl_launch_ahead_fill(NULL, 1 << 20, NULL));
    LAUNCHED(1024, 256);
    OK(kl_launch_ahead_fill_with(POLICY(.config = "threads=512"), 1024, NULL));
    LAUNCHED(2, 512);
    OK(kl_launch_ahead_fill_with(ON_SECOND_DEVICE, 1024, NULL));
    LAUNCHED(16, 32);
    SAME(LAST.function->architecture, 80);
    SAME(nvrtc_searches(), 0);
    cr_assert(access("klgen", F_OK) != 0, "the cache was made");
    SAME(warnings(), 0);
}

Test(embedded, has_the_variant_that_a_condition_bakes) {
    kl_configure_strict(true);
    OK(kl_launch_ahead_wrapped(NULL, 1024, NULL));
    LAUNCHED(8, 32);
    CONTAINS(LAST.function->name, "__kl_wrapper");
    OK(kl_launch_ahead_wrapped(NULL, 1023, NULL));
    LAUNCHED(8, 128);
    SAME(nvrtc_searches(), 0);
}

Test(embedded, names_its_record) {
    kl_selection found = selection(1 << 20);
    SAME(found.match, KL_MATCH_EXACT);
    SAME(found.line, 3);
    cr_assert_str_eq(found.file, "embedded:fill.wisdom");
    CONTAINS(logged(), "reading embedded:fill.wisdom");
}

Test(embedded, competes_with_folders_and_loses_a_tie) {
    write_file("fill.wisdom", FILL_HEADER RECORD("512, 2", "1024", 0.5)
                                  RECORD("512, 4", "1048576", 2.5) RECORD("128, 2", "4096", 9));
    SAME(selection(1024).shape.block.x, 512);
    SAME(selection(1 << 20).shape.block.x, 256);
    /* As near to the embedded record as to the folder's, and times of two sizes do not compare. */
    write_file("fill.wisdom", FILL_HEADER RECORD("128, 2", "32768", 9));
    kl_wisdom_reload();
    cr_assert_str_eq(selection(2048).file, "fill.wisdom");
    cr_assert_str_eq(selection(1536).file, "embedded:fill.wisdom");
}

Test(embedded, runs_on_a_later_minor_version) {
    fake.minor_version = 6;
    OK(kl_launch_ahead_fill_with(ON_SECOND_DEVICE, 1024, NULL));
    SAME(LAST.function->architecture, 80);
    SAME(nvrtc_searches(), 0);
    /* sm_90a is for 9.0 alone, and this code differs for 8.6. */
    hide_nvrtc();
    FAILS(kl_launch_ahead_fill(NULL, 1024, NULL), KL_ERROR_NO_COMPILER, "not embedded");
    FAILS(kl_launch_ahead_by_device_with(ON_SECOND_DEVICE, 0, 0, NULL), KL_ERROR_NO_COMPILER,
          "not embedded");
}

Test(embedded, has_the_code_that_the_device_gives) {
    hide_nvrtc();
    OK(kl_launch_ahead_by_device(NULL, 0, 0, NULL));
    CONTAINS(LAST.function->name, "Li90E");
    OK(kl_launch_ahead_by_device_with(ON_SECOND_DEVICE, 0, 0, NULL));
    CONTAINS(LAST.function->name, "Li80E");
}

Test(embedded, is_not_given_to_an_older_driver) {
    fake.version = CUDA_VERSION - 1000;
    hide_nvrtc();
    FAILS(kl_launch_ahead_fill(NULL, 1024, NULL), KL_ERROR_NO_COMPILER, "NVRTC was not found");
    SAME(fake.loads, 0);
}

Test(embedded, leaves_the_rest_to_the_compiler) {
    OK(kl_launch_ahead_baked(NULL, 7, 0, NULL));
    SAME(compiles(), 0);
    OK(kl_launch_ahead_baked(NULL, 8, 0, NULL));
    CONTAINS(LAST.function->name, "Li8E");
    OK(kl_launch_ahead_fill_with(POLICY(.options = KL_STRINGS("--use_fast_math")), 1024, NULL));
    OK(kl_launch_ahead_fill_with(POLICY(.config = "ITEMS=8"), 1024, NULL));
    SAME(compiles(), 3);
    kl_configure_strict(true);
    FAILS(kl_launch_ahead_baked(NULL, 9, 0, NULL), KL_ERROR_STRICT, "neither embedded nor in the");
}

Test(embedded, yields_to_a_header_that_is_supplied_at_run_time) {
    write_file("supplied_later.h", "#error it was read\n");
    OK(kl_configure_include("elsewhere"));
    OK(kl_launch_ahead_optional(NULL, 0, 0, NULL));
    SAME(compiles(), 0);
    OK(kl_configure_include("."));
    FAILS(kl_launch_ahead_optional(NULL, 0, 0, NULL), KL_ERROR_COMPILE, "it was read");
}

Test(embedded, takes_symbols) {
    hide_nvrtc();
    OK(kl_set_ahead_lookup_bias(NULL, &(int){5}, 1));
    OK(kl_launch_ahead_lookup(NULL, 0, NULL));
    SAME(*(const int *)fake_symbol(LAST.function, "bias"), 5);
}

Test(embedded, without_nvrtc_falls_back_to_the_best_that_it_has) {
    hide_nvrtc();
    write_file("fill.wisdom", FILL_HEADER RECORD("32, 8", "1048576", 1));
    OK(kl_launch_ahead_fill(NULL, 1 << 20, NULL));
    LAUNCHED(1024, 256);
    CONTAINS(logged(), "falling back from {threads=32, ITEMS=8} (fill.wisdom:2)");
    CONTAINS(logged(), "using the embedded {threads=256, ITEMS=4}");
    size_t searches = nvrtc_searches();
    /* ITEMS=4 breaks a restriction at this size. */
    OK(kl_launch_ahead_fill(NULL, (1 << 20) + 1, NULL));
    LAUNCHED(8193, 64);
    SAME(warnings(), 1);
    SAME(nvrtc_searches(), searches);

    kl_configure_strict(true);
    FAILS(kl_launch_ahead_fill(NULL, 1 << 20, NULL), KL_ERROR_STRICT, "NVRTC was not found");
}

Test(embedded, falls_back_past_a_better_class_of_device) {
    hide_nvrtc();
    OK(kl_configure_gpu_name("New GPU"));
    write_file("fill.wisdom", FILL_HEADER RECORD_ON("New GPU", 90, "32, 8", "1024", 1));
    SAME(selection(1024).shape.block.x, 64);
    SAME(selection(1024).match, KL_MATCH_CAPABILITY);
}

Test(embedded, falls_back_to_the_default) {
    hide_nvrtc();
    write_file("ahead_lookup.wisdom", "{\"version\": \"1.0\", \"tunable_parameters\": "
                                      "[\"VARIANT\"]}\n" RECORD("2", "1", 1));
    OK(kl_launch_ahead_lookup(NULL, 0, NULL));
    CONTAINS(logged(), "using the embedded {VARIANT=0}");
}

Test(embedded, never_falls_back_to_other_results) {
    hide_nvrtc();
    FAILS(kl_launch_ahead_baked(NULL, 8, 0, NULL), KL_ERROR_NO_COMPILER, "not embedded");
    FAILS(kl_launch_ahead_fill_with(POLICY(.config = "ITEMS=8"), 1024, NULL), KL_ERROR_NO_COMPILER,
          "not embedded");
    FAILS(kl_launch_ahead_fill_with(POLICY(.options = KL_STRINGS("-DX")), 1024, NULL),
          KL_ERROR_NO_COMPILER, "not embedded");
    OK(kl_configure_pins("ahead_fill: ITEMS=8"));
    FAILS(kl_launch_ahead_fill(NULL, 1024, NULL), KL_ERROR_NO_COMPILER, "not embedded");
    SAME(fake.launches, 0);
}

Test(embedded, is_not_for_the_cpu) {
    int out = 0;
    const kl_policy *on_host = POLICY(.location = KL_LOCATION_HOST);
    kl_preparation item = {kl_handle_ahead_baked(), KL_ARGS(7, 0LL, &out)};
    OK(kl_kernel_prepare_many(on_host, &item, 1));
    SAME(compiles(), 1);
    OK(kl_launch_ahead_baked_with(on_host, 7, 0, &out));
    OK(kl_synchronize_with(on_host));
    SAME(out, 7);
    SAME(fake.loads, 0);
}

Test(embedded, a_targets_architectures_are_embedded_unasked) {
    OK(kl_launch_unasked_fill(NULL, 1, NULL));
    SAME(LAST.function->architecture, 90);
    OK(kl_launch_unasked_fill_with(ON_SECOND_DEVICE, 1, NULL));
    SAME(LAST.function->architecture, 80);
    SAME(nvrtc_searches(), 0);
}

Test(embedded, an_unasked_cubin_serves_no_other_architecture) {
    fake.minor_version = 6;
    OK(kl_launch_unasked_fill_with(ON_SECOND_DEVICE, 1, NULL));
    SAME(LAST.function->architecture, 86);
}

Test(embedded, an_unasked_cubin_serves_all_that_it_can_without_nvrtc) {
    fake.minor_version = 6;
    hide_nvrtc();
    OK(kl_launch_unasked_fill_with(ON_SECOND_DEVICE, 1, NULL));
    SAME(LAST.function->architecture, 80);
}

Test(embedded, a_cubin_that_the_driver_refuses_is_compiled) {
    fake.refused_loads = 1;
    OK(kl_launch_ahead_fill(NULL, 1024, NULL));
    LAUNCHED(8, 64);
    SAME(compiles(), 1);
}

Test(embedded, a_refused_cubin_without_nvrtc_names_both_causes) {
    fake.refused_loads = 1;
    hide_nvrtc();
    FAILS(kl_launch_unasked_fill(NULL, 1, NULL), KL_ERROR_DRIVER, "embedded code is refused");
    CONTAINS(kl_last_error(), "NVRTC");
}

Test(embedded, kernels_without_wisdom_print_one_line_together) {
    kl_configure_log(KL_LOG_INFO);
    OK(kl_launch_fill_with(POLICY(.location = KL_LOCATION_AUTO), 1, NULL));
    OK(kl_launch_fill_with(ON_SECOND_DEVICE, 1, NULL));
    OK(kl_prepare_lookup(0, NULL));
    SAME(occurrences(logged(), "\n"), 1);
}
