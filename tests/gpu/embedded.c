/* Embedded cubins on the real driver. They are for compute capabilities 8.x and 9.0. */
#include "ahead.kl.h"
#include "fixture.h"
#include "hide_nvrtc.h"

static void enter_embedded(void) {
    enter_gpu();
    int major;
    CUDA(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
    if (major != 8 && major != 9)
        cr_skip_test("nothing is embedded for this GPU");
    hide_nvrtc();
    OK(kl_configure_gpu_name(major == 9 ? "Fake GPU" : "Other GPU"));
}

TestSuite(embedded, .init = enter_embedded, .fini = leave_scratch);

static int items_for(int n) {
    kl_selection found;
    OK(kl_kernel_selection(kl_handle_ahead_fill(), NULL, KL_ARGS(n, (int *)NULL), &found));
    cr_assert_str_eq(found.file, "embedded:fill.wisdom");
    return found.config[strlen(found.config) - 1] - '0';
}

Test(embedded, runs_with_the_driver_alone) {
    kl_configure_strict(true);
    int *out = on_device(NULL, sizeof(int) << 20);
    kl_preparation all[] = {{kl_handle_ahead_fill(), KL_NO_ARGS},
                            {kl_handle_ahead_lookup(), KL_NO_ARGS},
                            {kl_handle_ahead_baked(), KL_ARGS(7, 0LL, out)}};
    OK(kl_kernel_prepare_many(NULL, all, 3));
    size_t loaded = occurrences(logged(), "is embedded");
    for (int n = 1024; n <= 1 << 20; n *= 32) {
        OK(kl_launch_ahead_fill(NULL, n, out));
        check_filled(out, n, items_for(n));
    }
    int *sum = on_device(NULL, sizeof(int));
    OK(kl_launch_ahead_baked(NULL, 7, 0, sum));
    SAME(int_at(sum, 0), 7);
    SAME(occurrences(logged(), "is embedded"), loaded);
    SAME(nvrtc_searches(), 0);
}

Test(embedded, falls_back_without_nvrtc) {
    write_file("fill.wisdom", FILL_HEADER RECORD("32, 8", "1024", 0.1)
                                  RECORD_ON("Other GPU", 80, "32, 8", "1024", 0.1));
    int *out = on_device(NULL, 1024 * sizeof(int));
    OK(kl_launch_ahead_fill(NULL, 1024, out));
    check_filled(out, 1024, items_for(1024));
    CONTAINS(logged(), "falling back from {threads=32, ITEMS=8}");
}

Test(embedded, sets_its_symbols) {
    int *out = on_device(NULL, sizeof(int));
    OK(kl_set_ahead_lookup_table(NULL, (int[]){10, 20, 30, 40}, 4));
    OK(kl_set_ahead_lookup_bias(NULL, &(int){5}, 1));
    OK(kl_launch_ahead_lookup(NULL, 2, out));
    SAME(int_at(out, 0), 35);
}
