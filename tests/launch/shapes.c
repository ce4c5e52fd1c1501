#include "fixture.h"

SUITE(shapes);

#define REQUEST(...) (&(kl_shape_request){.size = sizeof(kl_shape_request), __VA_ARGS__})
#define REFUSED(words, ...)                                                                        \
    FAILS(kl_shape_build(REQUEST(__VA_ARGS__), &(kl_shape){.shared_memory = 0}), KL_ERROR_SHAPE,   \
          words)

Test(shapes, the_launcher_takes_sizes_that_the_spec_lacks) {
    OK(kl_launch_free_shape(NULL, (kl_dim3){100, 9, 1}, (kl_dim3){32, 4, 1}, 5, NULL));
    LAUNCHED(4, 32);
    cr_assert(LAST.config.gridDimY == 3 && LAST.config.gridDimZ == 1 && LAST.first_argument == 5);
}

Test(shapes, limits_are_named) {
    kl_dim3 one = {1, 1, 1};
    FAILS(kl_launch_free_shape(NULL, one, (kl_dim3){64, 32, 1}, 0, NULL), KL_ERROR_SHAPE,
          "max_threads_per_block (1024)");
    FAILS(kl_launch_free_shape(NULL, one, (kl_dim3){1, 1, 65}, 0, NULL), KL_ERROR_SHAPE,
          "max_block_dim_z (64)");
    FAILS(kl_launch_free_shape(NULL, (kl_dim3){1, 65536, 1}, one, 0, NULL), KL_ERROR_SHAPE,
          "max_grid_dim_y (65535)");
    FAILS(kl_launch_free_shape(NULL, (kl_dim3){INT64_MAX, 1, 1}, one, 0, NULL), KL_ERROR_SHAPE,
          "max_grid_dim_x");
    FAILS(kl_launch_reverse(NULL, 60000, NULL), KL_ERROR_SHAPE,
          "max_shared_memory_per_block_optin (232448)");
}

Test(shapes, large_shared_memory_just_works_unless_the_user_limits_it) {
    OK(kl_launch_reverse(NULL, 50000, NULL));
    SAME(LAST.config.sharedMemBytes, 200000);
    OK(kl_kernel_set_attribute(kl_handle_reverse(), KL_ATTRIBUTE_MAX_DYNAMIC_SHARED_MEMORY, 1000));
    FAILS(kl_launch_reverse(NULL, 50000, NULL), KL_ERROR_SHAPE, "max_dynamic_shared_memory (1000)");
}

Test(shapes, occupancy_is_asked_once) {
    OK(kl_launch_auto_shape(NULL, 5000, NULL));
    LAUNCHED(5, 1024);
    SAME(LAST.config.sharedMemBytes, 102400);
    OK(kl_launch_saturating(NULL, 0, NULL));
    LAUNCHED(2 * FAKE_MULTIPROCESSORS, 1024);
    SAME(LAST.cooperative, 1);
    int asked = fake.occupancy_queries;
    for (int n = 1; n < 100; n++)
        OK(kl_launch_auto_shape(NULL, n, NULL));
    SAME(fake.occupancy_queries, asked);
}

Test(shapes, a_cluster_rounds_the_grid_up) {
    OK(kl_launch_neighbours(NULL, 9, NULL));
    LAUNCHED(12, 1);
    SAME(LAST.cluster_x, 4);
    FAILS(kl_launch_neighbours_with(POLICY(.device = 1), 9, NULL), KL_ERROR_SHAPE,
          "compute capability 9.0");
}

Test(shapes, a_policy_overrides_only_what_nothing_assumes) {
    kl_dim3 wide = {256, 1, 1};
    OK(kl_launch_auto_shape_with(POLICY(.block_size = wide), 1000, NULL));
    LAUNCHED(4, 256);
    SAME(LAST.config.sharedMemBytes, 25600);
    FAILS(kl_launch_fixed_block_with(POLICY(.block_size = wide), 1000, NULL), KL_ERROR_CONFIG,
          "compiled in");
    FAILS(kl_launch_fill_with(POLICY(.block_size = wide), 1000, NULL), KL_ERROR_CONFIG,
          "its grid assumes");
    kl_shape shape = {.grid = {7, 1, 1}, .block = wide};
    FAILS(kl_launch_fixed_block_with(POLICY(.shape = &shape), 1000, NULL), KL_ERROR_CONFIG,
          "compiled in");
    OK(kl_launch_fill_with(POLICY(.shape = &shape), 1000, NULL));
    LAUNCHED(7, 256);
    shape.block.x = 64;
    OK(kl_launch_fixed_block_with(POLICY(.shape = &shape), 1000, NULL));
    LAUNCHED(7, 64);
}

Test(shapes, any_two_of_block_grid_and_overall_give_the_third) {
    for (int round = 0; round < 500; round++) {
        kl_dim3 block = {1 + (int64_t)random_below(32), 1 + (int64_t)random_below(8),
                         1 + (int64_t)random_below(4)};
        kl_dim3 overall = {1 + (int64_t)random_below(1000), 1 + (int64_t)random_below(1000),
                           1 + (int64_t)random_below(9)};
        kl_shape a;
        kl_shape b;
        OK(kl_shape_build(REQUEST(.block = block, .overall = overall), &a));
        cr_assert(a.grid.x * block.x >= overall.x && (a.grid.x - 1) * block.x < overall.x);
        cr_assert(a.grid.z * block.z >= overall.z && (a.grid.z - 1) * block.z < overall.z);
        OK(kl_shape_build(REQUEST(.block = block, .grid = a.grid, .overall = overall), &b));
        OK(kl_shape_build(REQUEST(.grid = a.grid, .overall = overall), &b));
        cr_assert(b.block.y <= block.y && b.block.y * a.grid.y >= overall.y);
    }
}

static size_t per_thread(int64_t threads, void *bytes) {
    return (size_t)threads * *(size_t *)bytes;
}

Test(shapes, rules_use_the_kernel_and_its_shared_memory) {
    kl_shape shape;
    size_t bytes = 1000;
    OK(kl_shape_build(REQUEST(.block_rule = KL_BLOCK_MAX, .overall = {1000, 0, 0},
                              .shared_memory_for = per_thread, .user = &bytes),
                      &shape));
    cr_assert(shape.block.x == 224 && shape.grid.x == 5 && shape.shared_memory == 224000);
    fake.max_threads = 768;
    OK(kl_shape_for_items(kl_handle_fill(), NULL, KL_NO_ARGS, 5000, &shape));
    cr_assert(shape.block.x == 512 && shape.grid.x == 10);
    OK(kl_shape_for_items(kl_handle_fill(), NULL, KL_NO_ARGS, 0, &shape));
    SAME(shape.grid.x, 0);
    OK(kl_shape_build(REQUEST(.kernel = kl_handle_fill(), .block = {256, 0, 0},
                              .grid_rule = KL_GRID_SATURATE, .cluster = {8, 0, 0}),
                      &shape));
    SAME(shape.grid.x, 8 * FAKE_MULTIPROCESSORS);
}

Test(shapes, a_bad_request_names_its_field) {
    kl_dim3 some = {32, 1, 1};
    REFUSED("give two of", .block = some);
    REFUSED("block or block_rule", .block = some, .block_rule = KL_BLOCK_MAX, .grid = some);
    REFUSED("neither grid nor overall", .block = some, .grid_rule = KL_GRID_SATURATE,
            .overall = some);
    REFUSED("grid.x is 32, but overall and block make it 1", .block = some, .grid = some,
            .overall = some);
    REFUSED("needs a kernel", .block_rule = KL_BLOCK_AUTO, .grid = some);
    REFUSED("cooperative needs a kernel", .block = some, .grid = some, .cooperative = true);
    REFUSED("past the 640 that the device runs at once", .kernel = kl_handle_fill(), .block = some,
            .grid = {641, 1, 1}, .cooperative = true);
    REFUSED("not a multiple of cluster.x", .block = some, .grid = some, .cluster = {3, 1, 1});
    REFUSED("1 to 8 blocks", .block = some, .grid = some, .cluster = {16, 1, 1});
    REFUSED("shared_memory or shared_memory_for", .block = some, .grid = some, .shared_memory = 1,
            .shared_memory_for = per_thread);
    REFUSED("block.x is -1", .block = {-1, 1, 1}, .grid = some);
    REFUSED("max_block_dim_x", .grid = {1, 1, 1}, .overall = {2000, 1, 1});
}
