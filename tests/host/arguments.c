/* Arguments arrive as they do on a GPU. */
#include "arguments.kl.h"
#include "fixture.h"

SUITE(arguments);

static double received[16];

static void check_received(const double *expected, size_t count) {
    for (size_t i = 0; i < count; i++)
        cr_assert(received[i] == expected[i], "value %zu is %g, not %g", i, received[i],
                  expected[i]);
}

#define RECEIVED(...) check_received((double[]){__VA_ARGS__}, sizeof(double[]){__VA_ARGS__} / sizeof(double))

Test(arguments, scalars_vectors_and_halves) {
    static const int rows[2][2] = {{1, 2}, {3, 4}};
    OK(kl_launch_scalars(NULL, received, true, 'a', 65535, -(INT64_C(1) << 50), (size_t)1 << 40,
                         0.5F, kl_arguments_Mode_On, kl_arguments_Wide_Far, 0, rows, rows[0]));
    RECEIVED(1, 97, 65535, -0x1p50, 0x1p40, 0.5, 200, 0x1p40, 4, 2);
    OK(kl_launch_vectors(NULL, received, 1, (float4){2, 0, 0, 3}, (uchar3){0, 0, 4},
                         (double2){0, 5}, (dim3){1, 6, 1}, (kl_cuda_half){0x3C00},
                         (kl_cuda_half2_bits){{0}, {0x4000}}, (kl_cuda_nv_bfloat16){0x4040},
                         (kl_cuda_half[]){{0}, {0x4400}}));
    RECEIVED(1, 2, 3, 4, 5, 6, 1, 2, 3, 4);
}

Test(arguments, structs_that_are_packed_aligned_or_empty) {
    static const kl_arguments_physics_Mixed mixed = {
        .first = 7, .nested = {{0}, {8}}, .real = 9, .low = 5, .high = 300, .late = 10};
    OK(kl_launch_records(
        NULL, received, (struct Particle){1, {0, 0, 2}, LIQUID},
        (kl_arguments_physics_Derived_double_2){.origin = 3, .mark = 4, .steps = {0, 6}}, mixed,
        (kl_arguments_physics_Packed){.value = 12}, (kl_arguments_physics_Either){.whole = 13 << 8},
        (kl_arguments_physics_Tag){0}));
    RECEIVED(1, 2, LIQUID, 3, 4, 6, 7, 8, 9, 5, 300, 10, 0, 12, 13);
}
