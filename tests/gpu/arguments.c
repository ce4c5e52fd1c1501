#include <math.h>

#include "arguments.kl.h"
#include "fixture.h"
#include "libraries.kl.h"
#include "native.h"

SUITE(arguments);

enum {
    MOST = 16
};
static double *out;

static double *fresh(void) {
    return out = on_device(NULL, MOST * sizeof *out);
}

static void check_received(const double *expected) {
    double received[MOST];
    OK(kl_memcpy(received, out, sizeof received));
    for (size_t i = 0; i < MOST; i++)
        cr_assert(received[i] == expected[i], "value %zu is %g, not %g", i, received[i],
                  expected[i]);
}

#define RECEIVED(...) check_received((double[MOST]){__VA_ARGS__})

Test(arguments, scalars_enums_and_arrays) {
    const int *rows = on_device((int[]){1, 2, 3, 4}, 4 * sizeof *rows);
    OK(kl_launch_scalars(NULL, fresh(), true, 'a', 65535, -(INT64_C(1) << 50), (size_t)1 << 40,
                         0.5F, kl_arguments_Mode_On, kl_arguments_Wide_Far, 0,
                         (const int(*)[2])rows, rows));
    RECEIVED(1, 97, 65535, -0x1p50, 0x1p40, 0.5, 200, 0x1p40, 4, 2);
    OK(kl_launch_names(NULL, (kl_dim3){1, 1, 1}, fresh(), 1, 2, 3, 4, 5));
    RECEIVED(1, 2, 3, 4, 5);
}

Test(arguments, vectors_and_halves_from_c_and_from_nvcc) {
    const kl_cuda_half *halves = on_device((kl_cuda_half[]){{0}, {0x4400}}, 2 * sizeof *halves);
    OK(kl_launch_vectors(NULL, fresh(), 1, (float4){2, 0, 0, 3}, (uchar3){0, 0, 4}, (double2){0, 5},
                         (dim3){1, 6, 1}, (kl_cuda_half){0x3C00},
                         (kl_cuda_half2_bits){{0}, {0x4000}}, (kl_cuda_nv_bfloat16){0x4040},
                         halves));
    RECEIVED(1, 2, 3, 4, 5, 6, 1, 2, 3, 4);
    skip_in_green_context("per-thread default stream");
    OK(native_launch_vectors(fresh(), halves));
    RECEIVED(1, 2, 3, 4, 5, 6, 1, 2, 3, 4);
}

Test(arguments, complex_numbers_and_tuples_have_the_hosts_layout) {
    skip_in_green_context("per-thread default stream");
    OK(native_change_standard(on_device(NULL, 64), fresh()));
    RECEIVED(-14, 48, -6, -39, 7, 605, 5);
}

Test(arguments, structs_and_unions) {
    struct Particle particle = {1, {0, 0, 2}, LIQUID};
    kl_arguments_physics_Derived_double_2 derived = {.origin = 3, .mark = 4, .steps = {0, 6}};
    static const kl_arguments_physics_Mixed mixed = {.first = 7,
                                                     .nested = {{0}, {8}},
                                                     .real = 9,
                                                     .low = 5,
                                                     .high = 300,
                                                     .late = 10,
                                                     .point = {0, 11}};
    OK(kl_launch_records(
        NULL, fresh(), particle, derived, mixed, (kl_arguments_physics_Packed){0, 12},
        (kl_arguments_physics_Either){.whole = 13 << 8}, (kl_arguments_physics_Tag){0}));
    RECEIVED(1, 2, 5, 3, 4, 6, 7, 8, 9, 5, 300, 10, 11, 12, 13);
}

Test(arguments, textures_and_tensor_maps) {
    struct cudaResourceDesc resource = {.resType = cudaResourceTypeLinear};
    resource.res.linear.devPtr = on_device((float[]){1, 2.5F}, 2 * sizeof(float));
    resource.res.linear.desc = cudaCreateChannelDesc(32, 0, 0, 0, cudaChannelFormatKindFloat);
    resource.res.linear.sizeInBytes = 2 * sizeof(float);
    cudaTextureObject_t texture;
    CUDA(cudaCreateTextureObject(
        &texture, &resource, &(struct cudaTextureDesc){.readMode = cudaReadModeElementType}, NULL));
    CUtensorMap map = {.opaque[15] = 77};
    OK(kl_launch_handles(NULL, fresh(), texture, map));
    RECEIVED(2.5, 77, 0);
}

Test(arguments, overloads_and_templates) {
    OK(kl_launch_takes_int(NULL, fresh(), 5));
    RECEIVED(1, 5);
    OK(kl_launch_takes_float(NULL, fresh(), 0.5F));
    RECEIVED(2, 0.5);
    OK(kl_launch_generic(NULL, fresh(), 1.5, (kl_arguments_Twice){0}, -4, 0.25F));
    RECEIVED(3, 2, 200, 4, -4, 0.25);
    OK(kl_launch_generic_with(POLICY(.config = "ACCUMULATOR=unsigned char"), fresh(), 1.5,
                              (kl_arguments_Twice){0}, -4, 0.25F));
    RECEIVED(3, 2, 200, 1, -4, 0.25);
}

Test(arguments, baked_values_keep_every_bit) {
    float *device = on_device(NULL, 7 * sizeof *device);
    const float expected[7] = {0.1F, -0.0F, 1e-45F, -INFINITY, -300, -8, 1};
    OK(kl_launch_weighted(NULL, expected, expected[3], 1001, (kl_basic_Extent){{0, -300}, -8},
                          device));
    float received[7];
    OK(kl_memcpy(received, device, sizeof received));
    cr_assert_arr_eq(received, expected, sizeof expected);
}

Test(arguments, standard_and_toolkit_headers_in_a_whole_program) {
    OK(kl_launch_standard(NULL, 4, fresh()));
    RECEIVED(2016, 21, 1, 255, 36);
}
