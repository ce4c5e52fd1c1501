/* Green contexts. The fake driver aborts if one becomes current on two threads. */
#include <pthread.h>

#include "fixture.h"

SUITE(green);

enum {
    SHARE = 4,
    BLOCKS_EACH = 2 /* of 1,024 threads, on a multiprocessor */
};

Test(green, grids_are_sized_for_the_share) {
    fake_make_current(fake_new_green_context(SHARE));
    OK(kl_launch_saturating(NULL, 0, NULL));
    LAUNCHED(BLOCKS_EACH * SHARE, 1024);
    const kl_shape whole = {{2L * FAKE_MULTIPROCESSORS, 1, 1}, {1024, 1, 1}, .cooperative = true};
    FAILS(kl_launch_saturating_with(POLICY(.shape = &whole), 0, NULL), KL_ERROR_SHAPE,
          "past the 8");
    OK(kl_launch_saturating_with(POLICY(.has_device = true), 0, NULL));
    LAUNCHED(BLOCKS_EACH * FAKE_MULTIPROCESSORS, 1024);
}

static void *use_stream(void *stream) {
    kl_shape shape;
    OK(kl_launch_saturating(stream, 0, NULL));
    LAUNCHED(BLOCKS_EACH * SHARE, 1024);
    OK(kl_shape_build(&(kl_shape_request){.size = sizeof(kl_shape_request),
                                          .policy = POLICY(.stream = stream),
                                          .kernel = kl_handle_neighbours(),
                                          .block = {1024, 1, 1},
                                          .grid_rule = KL_GRID_SATURATE},
                      &shape));
    SAME(shape.grid.x, BLOCKS_EACH * SHARE);
    return NULL;
}

Test(green, is_never_made_current_on_another_thread) {
    CUcontext green = fake_new_green_context(SHARE);
    fake_make_current(green);
    kl_preparation all[] = {{kl_handle_fill(), KL_NO_ARGS}, {kl_handle_lookup(), KL_NO_ARGS}};
    OK(kl_kernel_prepare_many(NULL, all, 2));
    OK(kl_launch_fill(NULL, 10, NULL));
    cr_assert(LAST.context == green);
    SAME(fake.loads, 2);
    pthread_t thread;
    SAME(pthread_create(&thread, NULL, use_stream, fake_new_stream(green)), 0);
    pthread_join(thread, NULL);
}

Test(green, has_the_symbols_of_the_primary_context) {
    CUstream stream = fake_new_stream(fake_new_green_context(SHARE));
    for (int value = 5; value <= 6; value++) {
        OK(kl_set_lookup_table(NULL, &value, 1));
        OK(kl_launch_lookup(stream, 0, NULL));
        SAME(*(const int *)fake_symbol(LAST.function, "table"), value);
    }
    LACKS(logged(), "never set");
}
