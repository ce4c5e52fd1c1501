#include <stdlib.h>

#include "fixture.h"

SUITE(selection);

Test(selection, without_wisdom_takes_the_default) {
    OK(kl_launch_fill(NULL, 1000, NULL));
    LAUNCHED(8, 128);
    SAME(LAST.first_argument, 1000);
    CONTAINS(logged(), "no wisdom");
}

Test(selection, follows_each_launchs_size) {
    write_file("fill.wisdom", FILL_HEADER RECORD("32, 1", "100", 1) RECORD("512, 2", "1000000", 1));
    for (int round = 0; round < 2; round++) {
        OK(kl_launch_fill(NULL, 64, NULL));
        LAUNCHED(2, 32);
        OK(kl_launch_fill(NULL, 2048000, NULL));
        LAUNCHED(2000, 512);
    }
    SAME(fake.loads, 2);
}

Test(selection, never_reuses_another_sizes_shape) {
    for (int i = 0; i < 20000; i++) {
        int n = 14 + (int)random_below(i % 2 ? 40 : 1 << 30);
        OK(kl_launch_fill(NULL, n, NULL));
        cr_assert(LAST.config.gridDimX == (unsigned)(n + 127) / 128 && LAST.first_argument == n,
                  "n = %d", n);
    }
}

Test(selection, launch_only_tunables_share_a_binary) {
    OK(kl_launch_fill_with(POLICY(.config = "threads=32"), 64, NULL));
    OK(kl_launch_fill_with(POLICY(.config = "threads=64"), 64, NULL));
    LAUNCHED(1, 64);
    SAME(compiles(), 1);
    SAME(fake.loads, 1);
}

Test(selection, each_context_has_its_own_device) {
    write_file("fill.wisdom",
               FILL_HEADER RECORD("32, 1", "100", 1) RECORD_ON("Other GPU", 80, "64, 1", "100", 2));
    OK(kl_launch_fill(NULL, 100, NULL));
    LAUNCHED(4, 32);
    OK(kl_launch_fill_with(POLICY(.device = 1), 100, NULL));
    LAUNCHED(2, 64);
    CONTAINS(logged(), "for sm_80");
    OK(kl_configure_gpu_name("Other GPU"));
    OK(kl_launch_fill(NULL, 100, NULL));
    LAUNCHED(2, 64);
}

Test(selection, reads_all_folders_and_reloads) {
    write_file("a/fill.wisdom", FILL_HEADER RECORD("32, 1", "100", 2));
    write_file("b/fill.wisdom", FILL_HEADER RECORD("64, 1", "100", 1));
    setenv("KERNEL_LAUNCHER_WISDOM", "a:missing,b", 1);
    OK(kl_launch_fill(NULL, 100, NULL));
    LAUNCHED(2, 64);
    write_file("a/fill.wisdom", FILL_HEADER RECORD("256, 1", "100", 0.5));
    OK(kl_launch_fill(NULL, 100, NULL));
    LAUNCHED(2, 64);
    kl_wisdom_reload();
    kl_selection chosen;
    OK(kl_kernel_selection(kl_handle_fill(), NULL, KL_ARGS(100, NULL), &chosen));
    cr_assert_str_eq(chosen.config, "threads=256, ITEMS=1");
    cr_assert_str_eq(chosen.file, "a/fill.wisdom");
    cr_assert(chosen.line == 2 && chosen.match == KL_MATCH_EXACT && chosen.shape.block.x == 256);
}

Test(selection, falls_back_from_what_does_not_compile_or_fit) {
    fake.max_threads = 512;
    write_file("fill.wisdom", FILL_HEADER RECORD("32, 3", "100", 1)
                                  RECORD("1024, 1", "100", 2) "{oops\n" RECORD("64, 2", "100", 3));
    for (int round = 0; round < 2; round++) {
        OK(kl_launch_fill(NULL, 100, NULL));
        LAUNCHED(1, 64);
        OK(kl_launch_fill(NULL, 0, NULL));
    }
    CONTAINS(logged(), "warning: fill.wisdom:4: not JSON");
    CONTAINS(logged(), "three items do not compile");
    CONTAINS(logged(), "past the max_threads (512)");
    SAME(occurrences(logged(), "falling back"), 2);
}

Test(selection, restrictions_on_arguments_hold_at_each_launch) {
    write_file("fill.wisdom", FILL_HEADER RECORD("32, 8", "1024", 1));
    OK(kl_launch_fill(NULL, 1024, NULL));
    LAUNCHED(4, 32);
    OK(kl_launch_fill(NULL, 1025, NULL));
    LAUNCHED(9, 128);
    FAILS(kl_launch_fill(NULL, 13, NULL), KL_ERROR_CONFIG, "breaks the restriction 'n != 13'");
}

Test(selection, a_pin_never_falls_back) {
    FAILS(kl_launch_fill_with(POLICY(.config = "ITEMS=3"), 10, NULL), KL_ERROR_COMPILE,
          "basic.cu(5)");
    FAILS(kl_launch_fill_with(POLICY(.config = "ITEMS=8"), 10, NULL), KL_ERROR_CONFIG, "pinned");
    FAILS(kl_launch_fill_with(POLICY(.config = "ITEMS=5"), 10, NULL), KL_ERROR_CONFIG, "not among");
    FAILS(kl_launch_fill_with(POLICY(.config = "thread=32"), 10, NULL), KL_ERROR_CONFIG,
          "did you mean 'threads'");
    FAILS(kl_launch_fill_with(POLICY(.config = "threads=1024, ITEMS=8"), 16, NULL), KL_ERROR_CONFIG,
          "<= 4096");
    SAME(fake.launches, 0);
    OK(kl_launch_reverse(NULL, 4, NULL));
}

Test(selection, a_pins_text_counts_and_not_its_address) {
    char config[] = "threads=32";
    OK(kl_launch_fill_with(POLICY(.config = config), 64, NULL));
    memcpy(config, "threads=64", sizeof config);
    OK(kl_launch_fill_with(POLICY(.config = config), 64, NULL));
    LAUNCHED(1, 64);
}

Test(selection, pins_from_the_environment) {
    setenv("KERNEL_LAUNCHER_CONFIG", "other: a=1; fi?l: threads=32, ITEMS=2", 1);
    write_file("fill.wisdom", FILL_HEADER RECORD("512, 1", "128", 1));
    OK(kl_launch_fill(NULL, 128, NULL));
    LAUNCHED(2, 32);
    OK(kl_launch_fill_with(POLICY(.config = "threads=64"), 128, NULL));
    LAUNCHED(2, 64);
    OK(kl_configure_pins("fill: {threads=32, ITEMS=1} "));
    OK(kl_launch_fill(NULL, 128, NULL));
    LAUNCHED(4, 32);
    OK(kl_configure_pins("threads=32"));
    FAILS(kl_launch_fill(NULL, 128, NULL), KL_ERROR_CONFIG, "'kernel: name=value");
}

Test(selection, strict_refuses_bad_wisdom_and_compiling) {
    OK(kl_prepare_fill(10, NULL));
    SAME(fake.launches, 0);
    kl_configure_strict(true);
    OK(kl_launch_fill(NULL, 10, NULL));
    FAILS(kl_launch_fill_with(POLICY(.config = "ITEMS=2"), 10, NULL), KL_ERROR_STRICT,
          "forbids compiling");
    write_file("fill.wisdom", FILL_HEADER RECORD("33, 1", "128", 1));
    kl_wisdom_reload();
    FAILS(kl_launch_fill(NULL, 10, NULL), KL_ERROR_STRICT, "fill.wisdom:2");
}

Test(selection, an_empty_problem_does_nothing) {
    OK(kl_launch_fill(NULL, 0, NULL));
    OK(kl_launch_free_shape(NULL, (kl_dim3){5, 0, 1}, (kl_dim3){1, 1, 1}, 0, NULL));
    SAME(fake.launches + fake.loads, 0);
    FAILS(kl_launch_fill(NULL, -1, NULL), KL_ERROR_SHAPE, "negative");
}
