/* The launch path, with the real NVRTC and the fake driver. */
#ifndef TESTS_LAUNCH_FIXTURE_H
#define TESTS_LAUNCH_FIXTURE_H

#include "basic.kl.h"
#include "fake_cuda.h"
#include "support.h"

#define SUITE(name) TestSuite(name, .init = enter_scratch, .fini = leave_scratch)
#define LAST (*fake_last_launch())

#define LAUNCHED(grid_x, block_x)                                                                  \
    do {                                                                                           \
        SAME(LAST.config.gridDimX, grid_x);                                                        \
        SAME(LAST.config.blockDimX, block_x);                                                      \
    } while (0)

static inline size_t compiles(void) {
    return occurrences(logged(), ": compiled {");
}

#endif
