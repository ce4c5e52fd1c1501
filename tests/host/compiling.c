/* The compiler, its options, the cache, and the C++ that reaches it. */
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fixture.h"

SUITE(compiling);

static const char simple[] = "__global__ void k(int *out) { *out = __CUDA_ARCH__; }";

static void run_and_destroy(kl_kernel *kernel) {
    OK(run(kernel));
    kl_kernel_destroy(kernel);
}

/* What `source` leaves in out[0], whichever compiler and build. */
static void gives(const char *source, int expected) {
    for (int i = 0; i < 3; i++) {
        setenv("CXX", i == 1 ? "clang++" : "g++", 1);
        OK(kl_configure_host_build(i == 2 ? KL_HOST_BUILD_DEBUG : KL_HOST_BUILD_FAST));
        run_and_destroy(KERNEL(source, .shared_memory = "256"));
        cr_assert_eq(out[0], expected, "%d in round %d", out[0], i);
    }
}

Test(compiling, a_restricted_pointer_sees_other_threads_after_a_barrier) {
    gives("__global__ void k(int *__restrict__ out) {\n"
          "    out[1] = 1;\n"
          "    __syncthreads();\n"
          "    if (threadIdx.x == 5) out[1] = 7;\n"
          "    __syncthreads();\n"
          "    if (threadIdx.x == 0) out[0] = out[1];\n"
          "}",
          7);
}

Test(compiling, cxx_has_words_and_a_cache_hit_does_not_start_it) {
    write_file("counter", "#!/bin/sh\necho started >> starts\nexec \"$@\"\n");
    SAME(chmod("counter", 0700), 0);
    setenv("CXX", " ./counter  g++ ", 1);
    for (int round = 0; round < 2; round++) {
        run_and_destroy(KERNEL(simple, .function = "k"));
        SAME(out[0], 800);
        SAME(occurrences(read_file("starts"), "started"), 2);
    }
    OK(kl_configure_host_build(KL_HOST_BUILD_DEBUG));
    run_and_destroy(KERNEL(simple, .function = "k"));
    SAME(occurrences(read_file("starts"), "started"), 4);
}

Test(compiling, a_missing_compiler_is_named) {
    kl_kernel *kernel = KERNEL(simple, .function = "k");
    const char *path = text_of("%s", getenv("PATH"));
    setenv("CXX", "no-such-compiler -O1", 1);
    FAILS(run(kernel), KL_ERROR_NO_COMPILER, "no program 'no-such-compiler'");
    setenv("CXX", "true", 1);
    FAILS(run(kernel), KL_ERROR_NO_COMPILER, "is it a C++ compiler?");
    unsetenv("CXX");
    setenv("PATH", "/nowhere", 1);
    FAILS(run(kernel), KL_ERROR_NO_COMPILER, "install one, or set CXX");
    setenv("PATH", path, 1);
    OK(run(kernel));
}

Test(compiling, leaves_nothing_behind_and_needs_no_exit_status) {
    char here[4096];
    SAME(mkdir("temporary files", 0700), 0);
    setenv("TMPDIR", text_of("%s/temporary files", getcwd(here, sizeof here)), 1);
    signal(SIGCHLD, SIG_IGN);
    run_and_destroy(KERNEL(simple, .function = "k"));
    FAILS(run(KERNEL("wrong", .function = "k")), KL_ERROR_COMPILE, "k.cu:1");
    SAME(rmdir("temporary files"), 0);
}

Test(compiling, options_are_translated_ignored_or_refused) {
    run_and_destroy(KERNEL(
        "__global__ void k(int *out) { *out = __CUDA_ARCH__ + __cplusplus / 100 * STEP; }",
        .options = KL_STRINGS("--use_fast_math", "-Xptxas", "-v", "--maxrregcount=32", "-lineinfo",
                              "-arch=sm_90a", "--std", "c++20", "-DSTEP=1000")));
    SAME(out[0], 2020900);
    FAILS(run(KERNEL(simple, .options = KL_STRINGS("-fplugin=x"))), KL_ERROR_COMPILE,
          "the option '-fplugin=x' is not supported on the host");
}

Test(compiling, templates_overloads_and_standard_headers) {
    static const char source[] =
        "#include <algorithm>\n#include <array>\n#include <cmath>\n#include <cstdint>\n"
        "#include <cstring>\n#include <cuda/std/type_traits>\n#include <cuda_runtime.h>\n"
        "#include <cuComplex.h>\n#include <functional>\n#include <limits>\n#include <tuple>\n"
        "#include <math_constants.h>\n#include <cooperative_groups/memcpy_async.h>\n"
        "namespace n {\n"
        "template <class T, int N> __global__ void k(int *out, float) {}\n"
        "template <class T, int N> __global__ void k(int *out, int64_t big) {\n"
        "    static_assert(cuda::std::is_same<int64_t, long>::value, \"as under nvcc\");\n"
        "    extern __shared__ T cells[], rows[][2];\n"
        "    static __shared__ alignas(16) volatile T last;\n"
        "    T local[N] = {1}, given;\n"
        "    auto block = cooperative_groups::this_thread_block();\n"
        "    cooperative_groups::memcpy_async(block, local + 1, new (&given) T(2), sizeof(T));\n"
        "    cooperative_groups::wait(block);\n"
        "    auto [first, second] = std::tuple<int, T>(std::clamp(N, 0, 2), local[1]);\n"
        "    std::array<T, 2> both = {T(first), second};\n"
        "    cells[3] = last = std::plus<T>()(both[0], std::sqrt(both[1] * 8));\n"
        "    *out = [=] { return rows[1][1]; }() + (big >> 40) + int(CUDART_PI_F) +\n"
        "           cuCabsf(make_cuComplex(30, 40));\n"
        "}}\n";
    int *results = out;
    kl_kernel *kernel =
        KERNEL(source, .function = "n::k", .signature = "int *, int64_t", .block_size = {"1"},
               .template_args = KL_STRINGS("'double'", "3"), .shared_memory = "32",
               .parameters = KL_LIST(kl_parameter, {.name = "out", .type = KL_TYPE_POINTER},
                                     {.name = "big", .type = KL_TYPE_INT64}));
    OK(kl_kernel_launch(kernel, NULL, KL_ARGS(results, INT64_C(100) << 40)));
    SAME(out[0], 6 + 100 + 3 + 50);
}

Test(compiling, launch_bounds_and_shared_memory_are_known) {
    kl_kernel *kernel =
        KERNEL("#define BOUNDS(n) __launch_bounds__(n * 2, 4)\n"
               "__global__ void __launch_bounds__(32) other(int *) {}\n"
               "template <int N> __global__ BOUNDS(N) void k(int *out) {\n"
               "    __shared__ int cells[N * 2];\n"
               "    extern __shared__ int more[];\n"
               "    cells[threadIdx.x] = more[threadIdx.x] = blockDim.x;\n"
               "    __syncthreads();\n"
               "    *out = cells[1] + more[2];\n"
               "}\n",
               .template_args = KL_STRINGS("48"), .block_size = {"max"}, .shared_memory = "200000");
    kl_attributes attributes;
    OK(run(kernel));
    SAME(out[0], 2 * 96);
    OK(kl_kernel_attributes(kernel, NULL, KL_NO_ARGS, &attributes));
    SAME(attributes.max_threads, 96);
    SAME(attributes.static_shared_memory, 96 * sizeof(int));
}

Test(compiling, shared_arrays_may_be_declared_again_and_keep_their_alignment) {
    gives("extern __shared__ int cells[];\n"
          "__device__ int get(int i) { extern __shared__ int cells[]; return cells[i]; }\n"
          "extern __shared__ int cells[];\n"
          "__global__ void k(int *out) {\n"
          "    __shared__ alignas(1024) char a[8], b[8];\n"
          "    out[1] = (size_t)a | (size_t)b;\n"
          "    cells[threadIdx.x] = threadIdx.x;\n"
          "    __syncthreads();\n"
          "    *out = get(63) + (out[1] & 1023);\n"
          "}",
          63);
}

Test(compiling, lanes_in_lockstep_do_not_get_a_round_ahead) {
    gives("__device__ int rising(volatile int *s, int t) { return s[t] == t; }\n"
          "__global__ void k(int *out) {\n"
          "    __shared__ volatile int cells[64];\n"
          "    int t = threadIdx.x % 32, n = 1;\n"
          "    auto s = cells + threadIdx.x / 32 * 32;\n"
          "    for (int round = 0; round < 300; round++, n = 1) {\n"
          "        s[t] = (t * 13 + round) % 32;\n"
          "        while (int size = (n *= 2) % 64)\n"
          "            for (int j = size / 2; j; j /= 2)\n"
          "                if ((t ^ j) > t) {\n"
          "                    int a = s[t], b = s[t ^ j];\n"
          "                    if ((a > b) == !(t & size)) { s[t] = b; s[t ^ j] = a; }\n"
          "                }\n"
          "        atomicAdd(out, rising(s, t));\n"
          "    }\n"
          "}",
          300 * 64);
}

Test(compiling, takes_what_nvrtc_takes) {
    gives("#include <cuda_bf16.h>\n"
          "#define N 4\n"
          "__global__ void k(int *out) {\n"
          "    int sum = __half(__nv_bfloat16(__half(100)));\n"
          "#pragma unroll (N)\n"
          "    for (int term : {1, 2, N}) sum += std::move(term);\n"
          "    *out = sum;\n"
          "}",
          107);
}

Test(compiling, clang_debugs_abstract_classes_and_assumed_alignment) {
    setenv("CXX", "clang++", 1);
    OK(kl_configure_host_build(KL_HOST_BUILD_DEBUG));
    run_and_destroy(KERNEL("struct Shape { __device__ virtual int sides() = 0; };\n"
                           "struct Square : Shape { __device__ int sides() { return 4; } };\n"
                           "__global__ void k(int *out) {\n"
                           "    *(int *)__builtin_assume_aligned(out, 4) = Square().sides();\n"
                           "}",
                           .function = "k"));
    SAME(out[0], 4);
}

Test(compiling, only_what_the_kernel_reaches_must_be_supported) {
    static const char source[] =
        "__device__ int lane() { int id; asm(\"mov.u32 %0, %%laneid;\" : \"=r\"(id)); return id; "
        "}\n"
        "__global__ void other(int *out) { *out = lane() + tex1Dfetch<int>(0, 0); }\n"
        "__global__ void k(int *out) { *out = 3; }";
    gives(source, 3);
    for (int i = 0; i < 2; i++) {
        setenv("CXX", i ? "clang++" : "g++", 1);
        FAILS(run(KERNEL(source, .function = "other")), KL_ERROR_COMPILE,
              "inline PTX is not supported on the host");
    }
}

Test(compiling, atomics_that_change_nothing_keep_lanes_in_lockstep) {
    run_and_destroy(KERNEL("__global__ void k(int *out) {\n"
                           "    __shared__ volatile int s[32];\n"
                           "    int t = threadIdx.x;\n"
                           "    s[t] = t;\n"
                           "    for (int i = 0; i < 50; i++) s[t] = atomicMax(out, 0) + s[t ^ 1];\n"
                           "    atomicAdd(out + 1, s[t] == t);\n"
                           "}",
                           .block_size = {"32"}));
    SAME(out[1], 32);
}
