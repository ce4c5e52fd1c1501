/* What klgen says of device variables that it cannot share. tune/meaning.c runs those that it can.
 */
#include "fixture.h"

SUITE(variables);

#define HOST_WRITES                                                                                \
    "__constant__ float dt;\n__device__ int steps;\n__global__ void k(float *x) { *x = dt * "      \
    "steps++; }\n"                                                                                 \
    "void set(float v) { cudaMemcpyToSymbol(dt, &v, sizeof(dt)); }\n"                              \
    "int get() { int n; cudaMemcpyFromSymbol(&n, steps, 4); return n; }\n"

Test(variables, a_host_write_stops_the_build_and_names_the_setter) {
    outcome result = klgen(write_kernel(HOST_WRITES, "kernels: {k: {}}"));
    SAME(result.status, 1);
    CONTAINS(result.output, "k.cu:4:40: error: host code writes nvcc's copy of 'dt'");
    CONTAINS(result.output, "kl_set_k_dt");
    SAME(klgen("k.cu").status, 1);
    builds(HOST_WRITES, "kernels: {k: {symbols: [dt, steps]}}");
    SAME(klgen(write_kernel("#include \"k.kl.h\"\n" HOST_WRITES "int main() {}", NULL)).status, 1);
}

#define SHARED_HEADER "#include \"app.h\"\n"
#define WRITE(symbol) "void set(int i, float v) { cudaMemcpyToSymbol(" symbol ", &v, 4); }\n"

static outcome with_host_source(const char *entry, const char *text) {
    write_kernel("struct P { float a; };\n__constant__ P par;\n__constant__ float tab[4], dt = 1;\n"
                 "namespace sim { __constant__ float g; }\n"
                 "__global__ void k(float *x) { *x = par.a + tab[1] + dt + sim::g; }",
                 text_of("kernels: {k: {%s}}", entry));
    write_file("app.h", "#include \"k.cu\"\n#include \"k.kl.h\"\n#include \"absent.h\"\n"
                        "#define UP(s, v) cudaMemcpyToSymbol(s, &v, 4)\n"
                        "template <class T> void up(T &s) { cudaMemcpyToSymbol(s, 0, 4); }\n");
    write_file("my main.cu", text);
    write_file("sources", "k.cu\r\n\r\n\t\r\nnot made yet.cu\r\nmy main.cu\r\n");
    return klgen("uses --depfile k.d --host-sources sources k.yaml");
}

Test(variables, so_does_a_write_in_another_source_that_includes_the_variable) {
    static const char *const cases[][2] = {
        {SHARED_HEADER WRITE("sim::g"), "sim::g"},
        {SHARED_HEADER WRITE("par.a"), "par"},
        {SHARED_HEADER WRITE("tab[i]"), "tab"},
        {SHARED_HEADER "#ifndef __CUDA_ARCH__\n" WRITE("dt") "#endif", "dt"},
        {"extern __constant__ float dt;\n" WRITE("dt"), "dt"},
        {SHARED_HEADER "struct S { void set(float v) { UP(dt, v); } __device__ void f(); };", "dt"},
        {SHARED_HEADER "void set(float v) { UP(dt, v); k<<<1, 1>>>(0); }", "dt"},
        {SHARED_HEADER "template <class T> void set(T v) { cudaMemcpyToSymbolAsync(dt, &v, 4); }",
         "dt"},
        {SHARED_HEADER "void set(float v) { absent(); cudaMemcpyToSymbol<float>(dt, &v, 4); }",
         "dt"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        outcome result = with_host_source("", cases[i][0]);
        cr_assert_eq(result.status, 1, "%s", cases[i][0]);
        CONTAINS(result.output, strstr(cases[i][0], "#ifndef") ? "my main.cu:3:" : "my main.cu:2:");
        CONTAINS(result.output,
                 text_of("error: host code writes nvcc's copy of '%s'", cases[i][1]));
    }
    succeeds(with_host_source("symbols: [dt]", SHARED_HEADER WRITE("dt")));
}

Test(variables, another_source_may_write_through_a_helper_or_an_address) {
    static const char *const cases[] = {
        (SHARED_HEADER "void set() { up(dt); }"),
        (SHARED_HEADER "void find(void **at) { cudaGetSymbolAddress(at, dt); }")};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        outcome result = with_host_source("", cases[i]);
        cr_assert_eq(result.status, 1, "%s", cases[i]);
        CONTAINS(result.output, "error: host code uses nvcc's copy of 'dt'");
    }
    CONTAINS(succeeds(with_host_source("", SHARED_HEADER
                                       "void get(float *v) { cudaMemcpyFromSymbol(v, dt, 4); }")),
             "warning: host code uses nvcc's copy of 'dt'");
}

Test(variables, or_through_an_accessor_in_the_kernels_own_header) {
    with_host_source(
        "", "#include \"k.cu\"\nvoid set(float v) { cudaMemcpyToSymbol(place(), &v, 4); }");
    write_file("k.cu", "__constant__ float dt;\ninline const void *place() { return &dt; }\n"
                       "__global__ void k(float *x) { *x = dt; }");
    outcome result = klgen("uses --host-sources sources k.yaml");
    SAME(result.status, 1);
    CONTAINS(result.output, "error: host code uses nvcc's copy of 'dt'");
}

Test(variables, a_namesake_or_disabled_code_in_another_source_is_no_write) {
    static const char *const cases[] = {
        ("__constant__ float dt;\n" WRITE("dt")),
        ("#if 0\n" SHARED_HEADER "#endif\n__constant__ float dt;\n" WRITE("dt")),
        (SHARED_HEADER "#ifdef LEGACY\n" WRITE("dt") "#endif\n"),
        (SHARED_HEADER "namespace own { __constant__ float dt; }\n" WRITE("own::dt")),
        (SHARED_HEADER "__constant__ float g;\n" WRITE("g")),
        (SHARED_HEADER "void put(float &dt, void *v) { cudaMemcpyToSymbol(dt, v, sizeof tab); }"),
        (SHARED_HEADER "__global__ void own(float *x) { *x = dt; }"),
        (SHARED_HEADER "struct S { __device__ float f() { return dt; } };"),
        (SHARED_HEADER "void f() { auto g = [] __device__() { return dt; }; }"),
        (SHARED_HEADER "__host__ __device__ float both() { return dt; }"),
        (SHARED_HEADER "void f() { struct S { __device__ float g() { return dt; } }; }"),
        (SHARED_HEADER "void f() { decltype(dt) v = 1; }\n__device__ float *at = &dt;"),
        (SHARED_HEADER "}} cudaMemcpyToSymbol(")};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cr_assert_str_empty(succeeds(with_host_source("", cases[i])));
    CONTAINS(read_file("k.d"), "my\\ main.cu");
    CONTAINS(read_file("k.d"), "app.h");
    LACKS(read_file("k.d"), "made");
}

Test(variables, a_finished_program_gives_launchers_that_await_the_setter) {
    const char *header = builds(HOST_WRITES "int main() {}", NULL);
    CONTAINS(header, "kl_get_k_steps(kl_stream stream, int *values, size_t count)");
    CONTAINS(read_file("k.kl.c"), "{\"dt\", 4, KL_SYMBOL_AWAITED");
    CONTAINS(succeeds(klgen("k.cu")), "warning: host code uses nvcc's copy of 'steps'");
}

Test(variables, one_that_cannot_be_shared_is_refused_if_two_binaries_have_it) {
    static const char *const cases[][2] = {
        {"__device__ int x;\n__device__ int *const p = &x;\n#define USE ++*p", "holds its address"},
        {"__device__ int x_1;\n#define NAME(n) x_##n\n#define USE [] { ++NAME(1); }()",
         "cannot rewrite"},
        {"__device__ int f() { return 1; }\n__device__ int (*p)() = f;\n#define USE p = f",
         "function's address"},
        {"template <class T> __device__ T x;\n#define USE ++x<int>", "variable template"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *one = text_of("%s\n__global__ void a() { USE; }\n", cases[i][0]);
        builds(one, NULL);
        outcome result = klgen(write_kernel(text_of("%s__global__ void b() { USE; }", one), NULL));
        SAME(result.status, 1);
        CONTAINS(result.output, cases[i][1]);
    }
}

Test(variables, one_whose_length_is_tuned_stays_in_its_binary) {
    write_kernel("__device__ int work[TILE];\n__global__ void k() { work[0]++; }",
                 "kernels: {k: {tune: {TILE: [1, 2]}}}");
    CONTAINS(succeeds(klgen("k.yaml")), "'work' depends on the configuration");
    LACKS(read_file("k.kl.c"), "__kl_at_");
}

Test(variables, every_branch_of_an_if_uses_the_shared_one) {
    builds("#if MODE\n__device__ int x = 1;\n#else\n__device__ int x;\n#endif\n__device__ int "
           "y;\nstruct S { int y; };\n"
           "__global__ void k(S s) {\n#if OTHER\ny += s.y + x;\n#else\ny -= x;\n#endif\n}",
           NULL);
    const char *stub = read_file("k.kl.c");
    CONTAINS(stub, "__kl_at_y.get() += s.y + __kl_at_x.get();");
    SAME(occurrences(stub, "__KL_SHARE(x,"), 2);
}

Test(variables, host_code_is_found_in_every_form) {
    static const char *const uses[] = {
        "#ifndef __CUDA_ARCH__\nvoid set(int v) { cudaMemcpyToSymbol(x, &v, 4); }\n#endif",
        "void *table[] = {&x};\nint main() {}", "void set() { cudaFree(0); x = 9; }",
        "#include \"k.kl.h\"\nint main() { k<<<1, 1>>>(); }"};
    for (size_t i = 0; i < sizeof uses / sizeof *uses; i++) {
        outcome result = klgen(
            write_kernel(text_of("__managed__ int x;\n__global__ void k() { x++; }\n%s", uses[i]),
                         "kernels: {k: {}}"));
        SAME(result.status, 1);
        CONTAINS(result.output, "nvcc's copy of 'x'");
    }
    builds("__device__ int x;\n__global__ void k() { x++; }\nint main() { int x = sizeof(::x); "
           "return x; }",
           "kernels: {k: {}}");
}
