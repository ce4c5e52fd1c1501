/* A kernel that goes wrong, or that needs a GPU, is an error that says why. */
#include "fixture.h"

SUITE(failures);

static const char troubled[] =
    "#include <cooperative_groups.h>\n"
    "__global__ void k(int *out, int trouble) {\n"
    "    int t = threadIdx.x + 32 * threadIdx.y, here = blockIdx.x == 2 && t == 37;\n"
    "    __syncthreads();\n"
    "    assert(!(here && trouble == 1));\n"
    "    if (here && trouble == 2) __trap();\n"
    "    if (trouble == 3) out[t] = 5 / (1 - here);\n"
    "    if (here && trouble == 4) __syncwarp();\n"
    "    if (trouble == 5) __shfl_sync(here ? 0xff : ~0u, t, 0);\n"
    "    if (here && trouble == 6) __ballot_sync(1, 1);\n"
    "    if (here && trouble == 7) __shfl_sync(~0u, t, 0, 3);\n"
    "    if (trouble == 8 && blockIdx.x != 2) cooperative_groups::this_grid().sync();\n"
    "    if (trouble == 9) { assert(!here); while (atomicOr(out + 99, 0) == 0); }\n"
    "    int count = __syncthreads_count(1);\n"
    "    if (t == 0) out[blockIdx.x] = count;\n"
    "}\n";

static kl_kernel *create_troubled(bool cooperative) {
    return KERNEL(troubled, .block_size = {"32", "2"}, .grid_size = {"4"},
                  .cooperative = cooperative,
                  .parameters = KL_LIST(kl_parameter, {.name = "out", .type = KL_TYPE_POINTER},
                                        {.name = "trouble", .type = KL_TYPE_INT32}));
}

static void fails_then_works(kl_kernel *kernel, int trouble, const char *message) {
    int *results = out;
    FAILS(kl_kernel_launch(kernel, NULL, KL_ARGS(results, trouble)), KL_ERROR_DRIVER, message);
    memset(out, 0, sizeof out);
    OK(kl_kernel_launch(kernel, NULL, KL_ARGS(results, 0)));
    SAME(out[0] + out[1] + out[2] + out[3], 4 * 64);
}

#define HERE ": block (2, 0, 0), thread (5, 1, 0): "

Test(failures, name_the_place_and_leave_the_next_launch_working) {
    kl_kernel *kernel = create_troubled(false);
    fails_then_works(kernel, 1, "k.cu:5" HERE "assert(!(here && trouble == 1)) failed");
    fails_then_works(kernel, 2, "k.cu:6" HERE "__trap was called");
    fails_then_works(kernel, 3, "k.cu:7" HERE "integer division by zero");
    fails_then_works(kernel, 4,
                     "k.cu:14: block (2, 0, 0), thread (0, 0, 0): __syncthreads_count can never be "
                     "met, as thread (5, 1, 0) waits in __syncwarp with mask 0xffffffff at k.cu:8");
    fails_then_works(kernel, 5, "can never be met");
    fails_then_works(kernel, 6, "k.cu:10" HERE "__ballot_sync has a mask that leaves out");
    fails_then_works(kernel, 7, "k.cu:11" HERE "the width of a shuffle");
    fails_then_works(kernel, 8, "needs a cooperative launch");
}

Test(failures, of_one_block_release_the_others_of_a_cooperative_grid) {
    kl_kernel *kernel = create_troubled(true);
    fails_then_works(kernel, 8, "can never be met, as another block has ended");
    fails_then_works(kernel, 9, "k.cu:13" HERE "assert(!here) failed");
}

Test(failures, a_missing_return_does_not_run_on_into_other_code) {
    FAILS(run(KERNEL("\n__device__ int put(int *to) { *to = 1; }\n"
                     "__global__ void k(int *out) { put(out); }",
                     .function = "k")),
          KL_ERROR_DRIVER, "k.cu:2: block (0, 0, 0), thread (0, 0, 0): a function ends without");
}

Test(failures, what_needs_a_gpu_is_named) {
    static const char *const cases[][2] = {
        {"__global__ void k(int *out) {\n asm volatile(\"mov.u32 %0, %%laneid;\" : \"=r\"(*out)); "
         "}",
         "inline PTX is not supported on the host"},
        {"__global__ void k(int *out) { *out = tex2D<float>(0, 1.f, 2.f); }",
         "textures and surfaces are not supported"},
        {"#include <mma.h>\n__global__ void k(int *) {}", "tensor cores are not supported"},
        {"#include <cub/cub.cuh>\n__global__ void k(int *) {}", "CUB is not supported"},
        {"__global__ void __cluster_dims__(2) k(int *) {}", "clusters are not supported"},
        {"#include <cooperative_groups.h>\n"
         "__global__ void k(int *) { cooperative_groups::this_cluster().sync(); }",
         "clusters are not supported"},
        {"__global__ void k(int *out) { __shared__ int big[13000]; big[*out] = 1; *out = big[9]; }",
         "52000 bytes of static shared memory"},
        {"__global__ void k(int *out) {\n\n *out = missing; }", "k.cu:3"},
        {"__global__ void k(int *out) { k<<<1, 1>>>(out); }", "a launch from a kernel"},
        {"__global__ void k(int *, int) {}", "takes 2 arguments"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        kl_kernel *kernel = KERNEL(cases[i][0], .function = "k");
        FAILS(run(kernel), KL_ERROR_COMPILE, cases[i][1]);
        kl_kernel_destroy(kernel);
    }
    FAILS(run(KERNEL("__global__ void k(int *) {}", .grid_size = {"2"}, .cluster_size = {"2"})),
          KL_ERROR_SHAPE, "cluster needs compute capability 9.0, which CPU: ");
}

Test(failures, ptx_that_is_not_reached_does_no_harm) {
    OK(run(KERNEL("template <bool PTX> __device__ int lane() {\n"
                  "    int id = threadIdx.x % 32;\n"
                  "    if (PTX) asm(\"mov.u32 %0, %%laneid;\" : \"=r\"(id));\n"
                  "    asm volatile(\"\" : \"+r\"(id) :: \"memory\");\n"
                  "    return id;\n"
                  "}\n"
                  "__global__ void k(int *out) { out[threadIdx.x] = lane<!__KLGEN_HOST__>(); }",
                  .function = "k")));
    SAME(out[40], 8);
}

Test(failures, a_source_may_not_redefine_a_macro_of_the_spec) {
    FAILS(run(KERNEL("#define SIZE 3\n__global__ void k(int *out) { *out = SIZE; }",
                     .defines = KL_LIST(kl_definition, {"SIZE", "4"}))),
          KL_ERROR_COMPILE, "redefines the spec's macro 'SIZE'");
}

Test(failures, a_wrapped_function_is_the_gpus) {
    kl_kernel *kernel;
    kl_attributes attributes;
    OK(kl_kernel_wrap((kl_function)out, &kernel));
    FAILS(kl_kernel_attributes(kernel, NULL, KL_NO_ARGS, &attributes), KL_ERROR_UNSUPPORTED,
          "cannot run on the host");
}

Test(failures, arithmetic_that_a_gpu_does_otherwise_is_warned_of_once) {
    kl_kernel *kernel = KERNEL("__global__ void k(int *out) {\n"
                               "    out[1] = (unsigned)(*out - 2.5f);\n"
                               "    out[2] = 1 << (*out + 32);\n"
                               "}",
                               .block_size = {"1"});
    for (int i = 0; i < 4; i++)
        OK(run(kernel));
    SAME(occurrences(logged(), "k.cu:2: a float is cast to an integer that cannot hold it"), 1);
    SAME(occurrences(logged(), "k.cu:3: a shift is negative or as wide as its type"), 1);
}
