/* What klgen works out for a spec, and what it declines to guess. */
#include "fixture.h"

SUITE(specs);

static const char *refusal(const char *source, const char *spec) {
    outcome result = klgen(write_kernel(source, spec));
    cr_assert_eq(result.status, 1, "%s", result.output);
    return result.output;
}

Test(specs, launched_and_instantiated_templates_become_entries) {
    const char *header = builds(
        "#include <vector>\nnamespace geo { enum class Side { Left, Right }; struct Twice {}; }\n"
        "template <class T, int N> __global__ void scale(T *x) { x[0] *= N; }\n"
        "template <geo::Side SIDE, class... Ts> __global__ void pack(Ts... values) {}\n"
        "template <class F> __global__ void apply(F f) {}\n"
        "template <> __global__ void scale<char, 0>(char *x) {}\n"
        "template __global__ void scale<short, -1>(short *);\n"
        "template <class T> void run(std::vector<T> &v) { scale<T, 4><<<1, 1 << 2>>>(v.data()); }\n"
        "#define LAUNCH(k, ...) k<<<1, 1>>>(__VA_ARGS__)\n"
        "int main() { std::vector<double> v; run(v); run(v); LAUNCH(apply, geo::Twice{});\n"
        "  pack<geo::Side::Right><<<1, 1>>>(1, nullptr); apply<<<1, 1>>>([] __device__() {}); }\n",
        NULL);
    CONTAINS(header, "kl_launch_scale_double_4(kl_stream stream, kl_dim3 problem_size, kl_dim3 "
                     "block_size, double *x)");
    CONTAINS(header, "kl_launch_scale_short_minus_1(");
    CONTAINS(header, "kl_launch_pack_geo_Side_Right_int_std_nullptr_t(");
    CONTAINS(header, "kl_launch_apply_geo_Twice(");
    SAME(occurrences(header, "*kl_handle_"), 5);
    CONTAINS(succeeds(klgen("k.cu")), "cannot be named");
}

Test(specs, overloads_of_a_bare_source_are_numbered) {
    const char *header = builds(
        "namespace n { struct S {};\n__global__ void k(S *x) {}\n__global__ void k(float *x) {} }",
        NULL);
    CONTAINS(header,
             "kl_launch_k_2(kl_stream stream, kl_dim3 problem_size, kl_dim3 block_size, float *x)");
}

Test(specs, init_follows_the_launches) {
    write_kernel("#ifndef BLOCK\n#define BLOCK 128\n#endif\nconst int WARP = 32;\n"
                 "__global__ void rows(float *x, int count, int width) {}\n"
                 "__global__ void plane(float *x, int nx, int ny) {}\n"
                 "template <bool forward> __global__ void shift(float *x, int n) {}\n"
                 "__global__ void shrinks(float *x, int n) {}\n"
                 "__global__ void differs(float *x, int n) {}\n"
                 "template <class T> __global__ void unused(T *x, int n) {}\n"
                 "void run(float *x, int N, int C, int left) {\n"
                 "  rows<<<(N * WARP + BLOCK - 1) / BLOCK, BLOCK, C * 4>>>(x, N, C);\n"
                 "  dim3 block(16, 8); dim3 grid((C + block.x - 1) / block.x, N);\n"
                 "  plane<<<grid, block>>>(x, C, N);\n"
                 "  shift<true><<<(N + 255) / 256, 256>>>(x, N);\n"
                 "  int blocks = (left + 63) / 64; left /= 2; shrinks<<<blocks, 64>>>(x, left);\n"
                 "  differs<<<N, 32>>>(x, N); differs<<<2 * N, 32>>>(x, N);\n}\n",
                 NULL);
    const char *spec = succeeds(klgen("init k.cu"));
    CONTAINS(spec,
             "      BLOCK: {values: [32, 64, 128, 256, 512], default: 128}\n"
             "    problem_size: count * 32\n    block_size: BLOCK\n    shared_memory: width * 4\n");
    CONTAINS(spec,
             "    problem_size: [nx, ny]\n    grid_divisor: [16, 1]\n    block_size: [16, 8]\n");
    CONTAINS(spec,
             "    problem_size: n\n    block_size: 256\n    # If forward changes only the speed");
    CONTAINS(spec, "belongs in 'grid_divisor' too.\n    template: {forward: true}");
    CONTAINS(spec, "function: shrinks\n    # problem_size: ...");
    CONTAINS(spec, "function: differs\n    # problem_size: ...");
    CONTAINS(spec, "  # unused:\n");
    write_file("k.yaml", spec);
    succeeds(klgen("k.yaml"));
    CONTAINS(read_file("k.kl.h"), "kl_launch_shift_true(kl_stream stream, float *x, int n)");
    CONTAINS(read_file("k.kl.h"),
             "kl_launch_shrinks(kl_stream stream, kl_dim3 problem_size, float *x");
}

Test(specs, init_keeps_tunables_out_of_the_problem_size) {
    write_kernel("#ifndef ITEMS\n#define ITEMS 4\n#endif\n"
                 "__global__ void product(int n) {}\n__global__ void quotient(int n) {}\n"
                 "__global__ void sum(int n) {}\n"
                 "void run(int n) {\n"
                 "  product<<<(n + 64 * ITEMS - 1) / (64 * ITEMS), 64>>>(n);\n"
                 "  quotient<<<(n / ITEMS + 63) / 64, 64>>>(n);\n"
                 "  sum<<<(n + 64 - ITEMS - 1) / (64 - ITEMS), 64>>>(n);\n}\n",
                 NULL);
    const char *spec = succeeds(klgen("init k.cu"));
    CONTAINS(spec, "    problem_size: n\n    grid_divisor: 64 * ITEMS\n");
    CONTAINS(spec, "    grid_size: (n / ITEMS + 63) / 64\n    # problem_size: ...  # without it");
    CONTAINS(spec, "    grid_size: (n + 64 - ITEMS - 1) / (64 - ITEMS)\n");
    write_file("k.yaml", spec);
    succeeds(klgen("k.yaml"));
}

Test(specs, init_follows_the_integer_members_of_a_struct) {
    write_kernel("struct P { int n; float x; void grow() { n++; } };\n"
                 "template <class T> struct Q { int n; T x; };\n"
                 "__global__ void plain(P p) {}\n__global__ void real(P p) {}\n"
                 "__global__ void grown(P p) {}\n"
                 "template <class T> __global__ void generic(Q<T> q) {}\n"
                 "void run(P a, P b, Q<float> c) {\n"
                 "  plain<<<(a.n + 63) / 64, 64>>>(a); real<<<a.x, 64>>>(a);\n"
                 "  int blocks = b.n; b.grow(); grown<<<blocks, 64>>>(b);\n"
                 "  generic<float><<<c.n, 64>>>(c);\n}\n",
                 NULL);
    const char *spec = succeeds(klgen("init k.cu"));
    CONTAINS(spec, "function: plain\n    problem_size: p.n\n");
    CONTAINS(spec, "function: real\n    # problem_size: ...");
    CONTAINS(spec, "function: grown\n    # problem_size: ...");
    CONTAINS(spec, "function: generic\n    grid_size: q.n\n");
    write_file("k.yaml", spec);
    succeeds(klgen("k.yaml"));
}

Test(specs, init_sees_a_member_change_at_any_depth) {
    write_kernel("struct P { int n; }; struct Outer { P in; };\n"
                 "__global__ void nested(P p) {}\n__global__ void pointed(int n) {}\n"
                 "__global__ void kept(P p) {}\n"
                 "void run(Outer a, P *b, Outer *c) {\n"
                 "  int x = a.in.n; a.in.n *= 2; nested<<<x, 64>>>(a.in);\n"
                 "  int y = b->n; b->n++; pointed<<<y, 64>>>(b->n);\n"
                 "  int z = c->in.n; kept<<<z, 64>>>(c->in);\n}\n",
                 NULL);
    const char *spec = succeeds(klgen("init k.cu"));
    CONTAINS(spec, "function: nested\n    # problem_size: ...");
    CONTAINS(spec, "function: pointed\n    # problem_size: ...");
    CONTAINS(spec, "function: kept\n    grid_size: p.n\n");
}

Test(specs, init_only_suggests_what_no_launch_shows) {
    write_kernel("#ifndef BLOCK_SIZE\n#define BLOCK_SIZE 128\n#endif\n#define TILE 4\n"
                 "__global__ void a(float *x, int n) { x[0] = BLOCK_SIZE * TILE; }\n"
                 "__global__ void b(int *x) { x[threadIdx.y * block_size_x] = block_size_y; }\n"
                 "__global__ void b(float *x) {}",
                 NULL);
    const char *spec = succeeds(klgen("init k.cu"));
    CONTAINS(spec,
             "# If BLOCK_SIZE changes only the speed, tune it: {values: [32, 64, 128, 256, 512]");
    CONTAINS(spec, "inside #ifndef TILE");
    LACKS(spec, "\n    problem_size");
    write_file("k.yaml", spec);
    succeeds(klgen("k.yaml"));
    CONTAINS(read_file("k.kl.h"), "kl_launch_b_1(kl_stream stream, kl_dim3 problem_size, int *x)");
}

Test(specs, rounding_an_integer_division_is_refused) {
    const char *source = "__global__ void k(int n, float scale, float *x) {}";
    const char *forms[] = {"grid_size: ceil(n / t)", "grid_size: ceil(float(n / t) * 1.0)",
                           "grid_size: 1, set: {a: n / 4}, buffers: {x: round(a)}",
                           "grid_size: 1, defines: {A: floor(t / 3)}"};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        CONTAINS(refusal(source, text_of("kernels: {k: {tune: {t: [64]}, %s}}", forms[i])),
                 "div_ceil");
    builds(source,
           "kernels: {k: {grid_size: [ceil(n / 64.0), ceil(n / scale), ceil(float(n) / 2)]}}");
}

Test(specs, a_tilde_removes_at_any_depth_and_u_undoes_d) {
    builds("#if defined(A) || defined(B) || !defined(C) || "
           "!defined(AB)\n#error\n#endif\n__global__ void k() {}",
           "defaults: {tune: {t: {values: [1, 2], default: 2}, u: [1]}, defines: {B: 1}}\n"
           "kernels: {k: {tune: {t: {default: ~}, u: ~}, defines: {B: ~},\n"
           "  options: [-DA=2, -DAB, -UA, -UC, -DC]}}");
    CONTAINS(read_file("k.kl.c"), "{\"t\", \"1, 2\", NULL");
    LACKS(read_file("k.kl.c"), "{\"u\"");
}

Test(specs, pragmas_are_kernel_launchers) {
    const char *header = builds(
        "#pragma kernel_launcher tune(Block_Dim_X = 8, 16) tune(BLOCK_Y = 4)\n"
        "#pragma kernel_tuner tune(GRID_Y = 3) problem_size(n, n)\n"
        "__global__ void k(int n) {\n#if !KERNEL_LAUNCHER || !kernel_tuner\n#error\n#endif\n}",
        NULL);
    CONTAINS(header, "kl_launch_k(kl_stream stream, int n)");
    CONTAINS(read_file("k.kl.c"), "{\"Block_Dim_X\", \"BLOCK_Y\", \"1\"}");
    CONTAINS(read_file("k.kl.c"), "{\"div_ceil(problem_size.x, block.x)\", \"GRID_Y\", ");
    builds("#ifdef kernel_tuner\n#error\n#endif\n__global__ void k() {}", NULL);
}

Test(specs, a_builds_flags_reach_the_kernel_and_yield_to_the_spec) {
    write_file("first folder/first.h", "#define FIRST 1\n");
    write_file("flags",
               "-std=c++20\n-DFIELDS=5\n-DTILE=2\n-DVERSION=1\n-O3\n-Xcompiler\n-G,-DHOST=1\n"
               "SHELL:--fmad false -include first.h\n--use_fast_math\n-Ifirst folder\n-I\n");
    write_kernel("__global__ void k() { static_assert(FIELDS + FIRST + HOST + TILE == 11 && "
                 "__cplusplus > 202000); }",
                 "kernels: {k: {tune: {TILE: [4]}, options: [--fmad=true]}}");
    succeeds(klgen("--nvcc-flags flags k.yaml"));
    const char *stub = read_file("k.kl.c");
    CONTAINS(stub, "\"--use_fast_math\"");
    LACKS(stub, "fmad=false");
    LACKS(stub, "\"-G\"");
    LACKS(stub, "-DVERSION");
}

Test(specs, init_does_not_follow_what_may_have_changed) {
    write_kernel(
        "__global__ void a(int n) {}\n__global__ void b(int n) {}\nvoid twice(int &t) { t *= 2; }\n"
        "void run(int n) { int t = 64; twice(t); a<<<1, t>>>(n);\n"
        "  int blocks = n / 4; { int n = 3; b<<<blocks, 32>>>(n); } }",
        NULL);
    const char *spec = succeeds(klgen("init k.cu"));
    LACKS(spec, "64");
    LACKS(spec, "n / 4");
    CONTAINS(spec, "block_size: 32");
}

static const char *init_of(const char *host_code) {
    write_kernel(text_of("__global__ void k(int n) {}\n%s\n", host_code), NULL);
    return succeeds(klgen("init k.cu"));
}

Test(specs, init_takes_no_grid_from_a_name_that_it_cannot_be_sure_of) {
    const char *unsure[] = {
        "struct S { int g = 1; S(int n) : g(n) {} void run(int n) { k<<<g, 64>>>(n); } };",
        "const int g = 1; struct S { int g; void run(int); }; void S::run(int n) { k<<<g, "
        "64>>>(n); }",
        "const int g = 1; struct B { int g; }; struct S : B { void run() { k<<<g, 64>>>(1); } };",
        "void run(int n) { int g = 1; auto f = [&](int g = 2) { k<<<g, 64>>>(n); }; f(3); }",
        "void run(int n) { int g = 1; for (int g = 2; g < 9; g++) k<<<g, 64>>>(n); }",
        "void run(int n) { static int g = n / 64; k<<<g, 64>>>(n); }",
        "struct In { void operator>>(int &); } in; void run() { int g = 1; in >> g; k<<<g, "
        "64>>>(1); }",
        "int n; void grow() { n++; } void run() { int g = n / 64; grow(); k<<<g, 64>>>(n); }",
        "struct S { int n; void grow(); void run() { int g = n; grow(); k<<<g, 64>>>(n); } };",
        "struct P { int n; }; void grow(P *); void run(P *p) { int g = p->n; grow(p); k<<<g, "
        "64>>>(p->n); }"};
    for (size_t i = 0; i < sizeof unsure / sizeof *unsure; i++) {
        const char *spec = init_of(unsure[i]);
        cr_assert(strstr(spec, "k\n    # problem_size: ..."), "%s\n%s", unsure[i], spec);
        CONTAINS(spec, "    block_size: 64\n");
    }
    write_kernel("__global__ void k(int w, int h) {}\nvoid run(int n) { k<<<n, 64>>>(n, n); }",
                 NULL);
    CONTAINS(succeeds(klgen("init k.cu")), "k\n    # problem_size: ...");
}

Test(specs, init_finds_the_problem_size_through_locals) {
    const char *sure[] = {
        "void run(int n) { int g = (n + 63) / 64; k<<<g, 64>>>(n); }",
        "void run(int n) { static const int t = 64; dim3 g(((n + t - 1) / t)); k<<<g, t>>>(n); }",
        "struct S { int n; void run() { dim3 t(64); int g = (n + 63) / 64; k<<<g, t>>>(n); } };",
        "const int t = 64; struct S { void run(int n) { k<<<(n + (t - 1)) / t, t>>>(n); } };",
        "void run(int n) { cudaFuncGetAttributes(0, k); k<<<(n + 63) / 64, 64>>>(n); }"};
    for (size_t i = 0; i < sizeof sure / sizeof *sure; i++) {
        const char *spec = init_of(sure[i]);
        cr_assert(strstr(spec, "    problem_size: n\n    block_size: 64\n"), "%s\n%s", sure[i],
                  spec);
    }
}

Test(specs, init_takes_no_sizes_if_a_launch_may_be_hidden) {
    const char *others[] = {
        "#define LAUNCH(n) k<<<n, 256>>>(n)\nvoid other(int n) { LAUNCH(n); }",
        "#define LAUNCH(f, n) f<<<n, 256>>>(n)\nvoid other(int n) { LAUNCH(k, n); }",
        "void other(void **args) { cudaLaunchKernel((void *)k, 9, 256, args); }",
        "void other(int n) { auto f = k; f<<<n, 256>>>(n); }"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        const char *spec = init_of(text_of("void run(int n) { k<<<1, 64>>>(n); }\n%s", others[i]));
        cr_assert(strstr(spec, "    # block_size: ..."), "%s\n%s", others[i], spec);
    }
}

Test(specs, init_tells_the_kernels_of_two_namespaces_apart) {
    const char *spec = init_of("namespace a { __global__ void f(int n) {} }\n"
                               "namespace b { __global__ void f(int n) {} }\n"
                               "void run(int n) { a::f<<<n, 32>>>(n); }");
    CONTAINS(spec, "function: a::f\n    grid_size: n\n");
    CONTAINS(spec, "function: b::f\n    # problem_size: ...");
}

Test(specs, an_index_counts_as_read_however_it_is_reached) {
    builds("#define AT(axis) blockIdx.axis\n__global__ void a(int *x) { *x = AT(y); }\n"
           "__global__ void b(int *x) { *x = threadIdx.z; }\n__global__ void c(int *x) { *x = "
           "blockIdx.x; }",
           NULL);
    const char *stub = read_file("k.kl.c");
    CONTAINS(stub, "/* indices */ \"blockIdx.y blockIdx.z\"");
    CONTAINS(stub, "/* indices */ \"threadIdx.z\"");
    CONTAINS(stub, "/* indices */ NULL");
}
