#include <stdlib.h>

#include "fixture.h"

SUITE(debugging);

#define VARIABLES                                                                                  \
    "CUDA_LAUNCH_BLOCKING=' 1\r' CUDA_DEVICE_WAITS_ON_EXCEPTION=1 CUDA_FORCE_PTX_JIT=1 "           \
    "CUDA_ENABLE_COREDUMP_ON_EXCEPTION=1 CUDA_INJECTION64_PATH=absent.so CUDA_FORCE_JIT=0 "        \
    "KERNEL_LAUNCHER_HOST_BUILD=debug CUDA_DEVICE_ORDER=PCI_BUS_ID CUDA_MODULE_LOADING=EAGER "     \
    "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=100 "

static void check_seen(const char *output) {
    static const char *const gone[] = {"CUDA_LAUNCH_BLOCKING",  "CUDA_DEVICE_WAITS_ON_EXCEPTION",
                                       "CUDA_FORCE_PTX_JIT",    "CUDA_ENABLE_COREDUMP_ON_EXCEPTION",
                                       "CUDA_INJECTION64_PATH", "KERNEL_LAUNCHER_HOST_BUILD"};
    const char *seen = shell("grep -e ^CUDA_ -e ^KERNEL_ seen").output;
    for (size_t i = 0; i < sizeof gone / sizeof *gone; i++) {
        LACKS(seen, gone[i]);
        SAME(occurrences(output, gone[i]), 1);
    }
    CONTAINS(output, "CUDA_LAUNCH_BLOCKING=1 is ignored");
    LACKS(output, "CUDA_FORCE_JIT");
    CONTAINS(seen, "CUDA_DEVICE_ORDER=PCI_BUS_ID");
    CONTAINS(seen, "CUDA_MODULE_LOADING=EAGER");
    CONTAINS(seen, "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=100");
}

Test(debugging, variables_are_gone_from_the_measuring_process) {
    capture_update();
    outcome result = shell(VARIABLES "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 "
                                     "LD_PRELOAD=\"$SPY\" \"$KLTUNE\" update_1000.json");
    cr_assert_eq(result.status, 0, "%s", result.output);
    check_seen(result.output);
    /* The winner was built as a program without them builds it. */
    kl_wisdom_reload();
    kl_configure_strict(true);
    run_update(N);
}

Test(debugging, variables_are_gone_from_the_profiled_program) {
    check_seen(shell(VARIABLES "\"$KLTUNE\" run -- sh -c 'env >seen'").output);
}
