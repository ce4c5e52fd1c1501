/* Sources as people write them. */
#include <stdlib.h>

#include "fixture.h"

SUITE(sources);

#define BUILDS(name, source, spec, in_header)                                                      \
    Test(sources, name) {                                                                          \
        const char *header = builds(source, spec);                                                 \
        CONTAINS(header, in_header);                                                               \
    }

#define MAIN "#include <iostream>\nint main() { std::cout << 1; }\n"

BUILDS(no_parameters, "extern \"C\" { __global__ void k() {} }",
       "defaults: {grid_size: 1, block_size: 1}", "kl_prepare_k(void)")
BUILDS(standard_library,
       "#include <array>\n#include <complex>\n#include <functional>\n#include <tuple>\n#include "
       "<utility>\n__global__ void k(int *x) { auto t = std::make_tuple(1, 2.f); auto [a, b] = t; "
       "*x = std::tuple_size<decltype(t)>::value + std::plus<int>()(a, std::array<int, 1>{}[0]) + "
       "std::make_pair(b, 1).first + std::complex<float>(1, 2).imag(); }",
       NULL, "int *x")
BUILDS(namespaces,
       "namespace a { __global__ void k(int) {} } namespace b::c { namespace { __global__ void "
       "k(float) {} } }",
       NULL,
       "kl_launch_b_c_k(kl_stream stream, kl_dim3 problem_size, kl_dim3 block_size, float arg0)")
BUILDS(kernel_from_macro,
       "#define MAKE(name, T) __global__ void name##_k(T *x) { *x = 1; }\nMAKE(one, "
       "int)\nMAKE(two, float)\n" MAIN,
       NULL, "kl_launch_two_k(")
BUILDS(head_from_macro, "#define KERNEL(name) __global__ void name(int n)\nKERNEL(k) {}\n" MAIN,
       NULL, "int n)")
BUILDS(annotation_from_macro,
       "#define HD __host__ __device__\nHD int f() { return 1; }\n__global__ void k(int *x) { *x = "
       "f(); }\n" MAIN,
       NULL, "int *x")
BUILDS(unannotated_helpers,
       "int f(int a) { return a; }\nstruct S { int g() { return f(1); } };\n__global__ void k(int "
       "*x) { *x = S().g(); }",
       NULL, "int *x")
BUILDS(
    two_heads_one_body,
    "#ifdef A\n__global__ void k(int x) {\n#else\n__global__ void k(float x) {\n#endif\n}\n" MAIN,
    NULL, "float x)")
BUILDS(prose_under_if_0,
       "#if 0\ndon't { do this\n#endif\n__global__ void k(int x) { const char *s = R\"(}\n)\"; "
       "}\n" MAIN,
       NULL, "int x)")
BUILDS(
    class_with_host_methods,
    "#include <vector>\nstruct A { float *p; A(int n) { cudaMalloc(&p, n); } std::vector<float> "
    "get() const { return {}; }\n"
    "  __device__ float at(int i) const; };\n__device__ float A::at(int i) const { return p[i]; }\n"
    "__global__ void k(A a, float *x) { *x = a.at(0); }\n" MAIN,
    NULL, "kl_k_A a")
BUILDS(operators_and_specialisations,
       "__device__ float2 operator+(float2 a, float2 b) { return b; }\ntemplate <class T> struct R "
       "{ using type = int; };\n"
       "template <> struct R<float> { using type = double; };\n__global__ void k(R<float>::type d, "
       "float2 *x) { *x = *x + *x; }\n" MAIN,
       NULL, "double d")
BUILDS(pasted_names,
       "__device__ int f_1() { return 1; }\n#define F(n) f_##n()\n__global__ void k(int *x) { *x = "
       "F(1); }\n" MAIN,
       NULL, "int *x")
BUILDS(unroll_by_constant,
       "const int factor = 4;\n__global__ void k(int *x) {\n#pragma unroll factor\nfor (int i = 0; "
       "i < 8; i++) x[i] = 0; }\n" MAIN,
       NULL, "int *x")
BUILDS(names_that_nvcc_brings_along,
       "__global__ void k(uint n, uint32_t *x) { *x = FLT_MAX * M_PI * INT_MAX * std::fabs(1.f); "
       "}\n" MAIN,
       NULL, "uint32_t *x")
BUILDS(own_fixed_width_types, "typedef unsigned long uint64_t;\n__global__ void k(uint64_t *x) {}",
       NULL, "uint64_t *x")
BUILDS(platform_tests,
       "#ifndef __linux__\n#error unsupported\n#endif\n#include <chrono>\nusing namespace "
       "std::chrono;\n__global__ void k(int x) {}\n" MAIN,
       NULL, "int x")
BUILDS(math_before_a_kernel, "#include <math.h>\n__global__ void k(int x) {}", NULL, "int x")
BUILDS(time_beside_libcudacxx,
       "#include <time.h>\n#include <cuda/std/chrono>\n__global__ void k(long *x) { *x = "
       "cuda::std::chrono::seconds(1).count(); }",
       NULL, "long *x")
BUILDS(graph_conditions,
       "__global__ void k(cudaGraphConditionalHandle h) { cudaGraphSetConditional(h, 1); }\n" MAIN,
       NULL, "unsigned long long h")
BUILDS(a_declaration_without_a_body,
       "__global__ void elsewhere(int);\n__global__ void k(int);\n__global__ void k(int named) {}",
       NULL, "int named")
BUILDS(macros_named_like_nvrtcs_own,
       "#include <cuda_fp16.h>\n__global__ void k(int *p) { *p = size + x + width + sizeof(T); }",
       "defaults: {tune: {size: [1], x: [2], width: [3], T: [half]}}", "int *p")
BUILDS(other_kernels_macros_stay_apart,
       "__global__ void a(int *x) { *x = A; }\n__global__ void b(int *x) { *x = B; }",
       "kernels: {a: {tune: {A: [1]}}, b: {tune: {B: [2]}}}", "kl_launch_b(")
BUILDS(middle_template_defaults,
       "template <class T, class U = T *, int A = 2, int B = A * 2, int C = 0> __global__ void k(U "
       "u) { static_assert(B == 8, \"\"); }",
       "defaults: {template: {T: short}, tune: {A: [4], C: [1]}}", "short *u")
BUILDS(all_template_defaults, "template <class T = char> __global__ void k(T t) {}", NULL, "char t")
BUILDS(opaque_pointers,
       "struct Later; struct V { __device__ virtual void f() {} };\n__global__ void k(Later *a, V "
       "*b, void (*f)(int), int (&r)[4]) {}",
       NULL, "struct Later *a, kl_k_V *b, void *f, int (*r)[4])")
BUILDS(pointer_to_an_unused_instance,
       "template <class T> struct Box { T value; };\n__global__ void k(Box<int> *b) {}", NULL,
       "struct kl_k_Box_int {\n    int value;")
BUILDS(symbols_of_any_shape,
       "namespace n { __constant__ float m[2][N]; }\n__constant__ const float *p;\n__constant__ "
       "int other;\n__global__ void k(float *x) { *x = n::m[0][0] + *p; }",
       "defaults: {tune: {N: [2, 3]}}", "kl_set_k_p(kl_stream stream, const float *const *values")
BUILDS(hostile_comment, "// ends */ here ?\?/\n__global__ void k(int x) {}", NULL,
       "/* ends * / here ? ?/ */")
BUILDS(crlf_bom_and_latin1,
       "\xEF\xBB\xBF#define A \\\r\n 1\r\n__global__ void k(int *x) { /* \xE9 */ *x = A; }",
       "\xEF\xBB\xBFkernels:\r\n\r\n  k:\r\n", "int *x")

#define HOLDS(condition) "__global__ void k(int x) { static_assert(" condition ", \"\"); }\n"

BUILDS(variable_template_specialisations,
       "template <class T> constexpr int v = 1;\ntemplate <> constexpr int v<double> = "
       "2;\ntemplate <class T> constexpr int v<T *> = 3;\n" HOLDS("v<double> == 2 && v<int *> == 3")
           MAIN,
       NULL, "int x")
BUILDS(
    comparisons_inside_angle_brackets,
    "template <bool> struct If {}; template <> struct If<true> { using type = void; };\n"
    "template <int N, class = void> struct S { static const int v = 1; };\n"
    "template <int N> struct S<N, typename If<N <= 4>::type> { static const int v = 2; };\n"
    "template <int N = 1 << 4, bool B = N < 2> __device__ typename If<N >= 5>::type f() {}\n" HOLDS(
        "S<3>::v == 2") MAIN,
    NULL, "int x")
BUILDS(host_methods_that_shape_a_class,
       "#include <string>\nstruct B { double d; char c; B(const std::string &s) { c = s[0]; } "
       "};\nstruct D : B { char e; };\n"
       "struct V { int n; __host__ virtual void print(std::string s) const { n + s.size(); } };\n"
       "template <class T> struct A { T (items)[4]; };\n" HOLDS(
           "sizeof(D) == 16 && sizeof(V) == 16 && sizeof(A<int>) == 16") MAIN,
       NULL, "int x")
BUILDS(ranges_and_attributes,
       "struct R {}; __device__ int *begin(R) { return 0; } __device__ int *end(R) { return 0; "
       "}\nenum class F : short;\n"
       "__attribute__((device)) int f(float); template <class T> __device__ char "
       "f(T);\n__constant__ float y(-1.f);\n"
       "__global__ void k(F, int arg0) { for (int i : R()) y + i; static_assert(sizeof(f(1.f)) == "
       "4, \"\"); }\n" MAIN,
       NULL, "kl_set_k_y")

Test(sources, includes_inside_declarations_and_has_include) {
    write_file("values.inc", "1, 2, 3");
    write_file("members.inc", "double extra;");
    write_file("names.def", "X(RED) X(GREEN)");
    write_file(
        "body.inc",
        "static_assert(values[2] == 3 && sizeof(P) == 16 && GREEN == 1, \"\");\nx[0] = 12345;");
    write_file("optional.h", "#define REAL double");
    const char *header =
        builds("#if __has_include(\"optional.h\")\n#include \"optional.h\"\n#endif\n"
               "constexpr int values[] = {\n#include \"values.inc\"\n};\nstruct P { int "
               "a;\n#include \"members.inc\"\n};\n"
               "#define X(name) name,\nenum Colour {\n#include \"names.def\"\n};\n"
               "__global__ void k(REAL *x) {\n#include \"body.inc\"\n}\n" MAIN,
               NULL);
    CONTAINS(header, "double *x");
    CONTAINS(read_file("k.kl.c"), "12345");
}

Test(sources, pragmas_follow_the_preprocessor) {
    write_kernel(
        "#ifdef BIG\n#pragma kernel block_size(512)\n#else\n#pragma kernel block_size(64)\n#endif\n"
        "__global__ void k(int);\n__global__ void k(int n) {}",
        NULL);
    succeeds(klgen("-DBIG k.cu"));
    CONTAINS(read_file("k.kl.c"), "{\"512\", NULL");
    succeeds(klgen("k.cu"));
    CONTAINS(read_file("k.kl.c"), "{\"64\", NULL");
}

Test(sources, a_type_that_depends_on_the_architecture_is_refused) {
    write_kernel("#if __CUDA_ARCH__ >= 800\ntypedef double T;\n#else\ntypedef "
                 "float T;\n#endif\n__global__ void k(T *x) {}",
                 NULL);
    succeeds(klgen("k.cu"));
    CONTAINS(klgen("--arch 75 --arch 90 k.cu").output,
             "error: the type of 'x' changes with __CUDA_ARCH__");
}

Test(sources, only_the_device_part_is_embedded_with_its_line_numbers) {
    const char *padding = "\n\n\n\n\n\n\n\n\n\n\n\n";
    builds(text_of("%sstatic int host_secret() { return 1; }%s__global__ void k() { "
                   "static_assert(__LINE__ == 25, \"\"); }\n" MAIN,
                   padding, padding),
           NULL);
    LACKS(read_file("k.kl.c"), "host_secret");
    LACKS(read_file("k.kl.c"), "iostream");
}

Test(sources, headers_under_any_spelling_and_condition) {
    write_file("lib dir/once.h", "#pragma once\nstruct Once {};\n");
    write_file("lib dir/sub/two.h",
               "#pragma once\n#include \"../once.h\"\n__device__ int two() { return 2; }\n");
    write_file("computed.h", "#define COMPUTED 1\n");
    write_file("first.h", "typedef short first;\n");
    builds("#include \"lib dir/once.h\"\n#include <once.h>\n#if MODE == 2\n#include \"lib "
           "dir/sub/two.h\"\n#endif\n"
           "#define NAME \"computed.h\"\n#include NAME\n#define OTHER <sub/two.h>\n#include OTHER\n"
           "__global__ void k(first *x) {\n#if MODE == 2\n*x = two();\n#endif\n*x += COMPUTED; }",
           "defaults: {tune: {MODE: [1, 2]}, options: [-Ilib dir], headers: [first.h]}");
    write_file("k.wisdom",
               "{\"version\": \"1.0\", \"tunable_parameters\": [\"MODE\"]}\n" RECORD("2", "1", 1));
    CONTAINS(succeeds(klgen("check k.yaml")), "{MODE=2}: ");
    succeeds(klgen("-o out --depfile deps k.yaml"));
    CONTAINS(read_file("deps"), "lib\\ dir/sub/two.h");
}

Test(sources, make_generates_again_when_a_header_changes_or_goes) {
    write_file("step.h", "#define STEP 111\n");
    write_kernel("#include \"step.h\"\n__global__ void k(int *x) { *x = STEP; }", "kernels: {k: }");
    write_file("Makefile",
               "%.kl.c %.kl.h: %.yaml\n\t$(KLGEN) --depfile $*.kl.d $<\n-include k.kl.d\n");
    succeeds(shell("make k.kl.h && make -q k.kl.h k.kl.c && touch -d '1 min ago' k.*"));
    write_file("step.h", "#define STEP 222\n");
    succeeds(shell("make k.kl.h && grep 222 k.kl.c && rm step.h"));
    write_file("k.cu", "__global__ void k(int *x) { *x = 333; }");
    succeeds(shell("make k.kl.c && grep 333 k.kl.c"));
}

Test(sources, an_error_in_a_header_is_shown_there) {
    write_file("inc/bad.h", "\n__device__ int f() { return nope; }\n");
    write_kernel("#include <bad.h>\n__global__ void k(int *x) { *x = f(); }", NULL);
    CONTAINS(klgen("-I inc k.cu").output, "inc/bad.h:2:29: error:");
    succeeds(klgen("-I inc --no-check k.cu"));
}

Test(sources, a_c_header_gives_its_own_type_and_any_other_a_mirror) {
    write_file("c.h", "#pragma once\ntypedef struct { int a; } FromC;\n");
    write_file("cxx.h", "#pragma once\nstruct FromCxx { int a = 1; };\n");
    write_file("defines.h", "#pragma once\nconst int N = 1; struct Defines { int a; };\n");
    const char *header =
        builds("#include \"c.h\"\n#include \"cxx.h\"\n#include \"defines.h\"\n__global__ void "
               "k(FromC a, FromCxx b, Defines c) {}",
               NULL);
    CONTAINS(header, "FromC a, kl_k_FromCxx b, kl_k_Defines c)");
    write_file("c.h", "#pragma once\ntypedef struct { long a; } FromC;\n");
    CONTAINS(shell("cc -fsyntax-only" STRICT_FLAGS "k.kl.c").output, "is not the kernel");
}

Test(sources, a_wrong_call_of_a_stub_does_not_compile) {
    builds("__global__ void k(int n, float *x) {}", "defaults: {problem_size: n, block_size: 1}");
    static const char *const calls[] = {"1, (float *)0", "1", "1, (double *)0"};
    for (size_t i = 0; i < 3; i++) {
        write_file(
            "use.c",
            text_of("#include \"k.kl.h\"\nint main(void) { return (int)kl_launch_k(0, %s); }\n",
                    calls[i]));
        SAME(shell("cc -fsyntax-only" STRICT_FLAGS "use.c").status, i > 0);
    }
}

Test(sources, pragmas_need_no_spec_and_a_spec_wins) {
    const char *source =
        "#pragma kernel tune(block_size_x = 32, 64) default(64) tune(N = 1, 2)\n"
        "#pragma kernel set(tile = block_size_x * N) restriction(tile <= "
        "DEVICE_MAX_THREADS_PER_BLOCK)\n"
        "#pragma kernel problem_dim(n) grid_divisors(tile) buffer(x[n]) define(HALF = N / 2) "
        "shared_memory(4 * tile)\n"
        "#pragma kernel tuning_key(\"k_\" + T) instance(k_f32, T = float) instance(k_i32, T = "
        "int)\n"
        "template <class T, int N> __global__ void k(int n, T *x) { x[HALF] = 0; }";
    const char *header = builds(source, NULL);
    CONTAINS(header, "kl_launch_k_i32(kl_stream stream, int n, int *x)");
    CONTAINS(read_file("k.kl.c"), "/* tuning_key */ \"k_float\"");
    header = builds(source, "kernels: {k_f32: {tune: {N: [4]}, restrictions: [n > 0]}}");
    LACKS(header, "k_i32");
    CONTAINS(read_file("k.kl.c"), "{\"N\", \"4\"");
    CONTAINS(read_file("k.kl.c"), "PER_BLOCK\",\n    \"n > 0\"");
}

Test(sources, notes_and_warnings) {
    write_kernel("__device__ int counter;\ntemplate <class T> __global__ void generic(T) "
                 "{}\n__global__ void k(int n) { counter += N; }",
                 "defaults: {defines: {N: n}}");
    const char *output = succeeds(klgen("k.yaml"));
    CONTAINS(output, "note: skipping the template 'generic'");
    CONTAINS(output, "note: 'k' is not compiled now: it bakes in 'n'");
}

Test(sources, mangled_text_never_crashes_klgen) {
    const char *original = read_file(text_of("%s/kernels/arguments.cu", getenv("TESTS")));
    write_file("particle.h", "struct Particle {};");
    static const char *const junk[] = {
        "{",         "}",         "(",          "<",         ">",         ";",  "\"",      "/*",
        "\n#if A\n", "\n#else\n", "\n#endif\n", " operator", " template", "::", " struct "};
    for (int round = 0; round < 40; round++) {
        const char *text = strstr(original, "template");
        for (int edits = 0; edits < 4; edits++) {
            size_t at = random_below(strlen(text) - 20);
            text =
                text_of("%.*s%s%s", (int)at, text, junk[random_below(sizeof junk / sizeof *junk)],
                        text + at + random_below(20));
        }
        write_kernel(text, NULL);
        outcome result = klgen(round % 2 ? "list k.cu" : "--no-check k.cu");
        cr_assert(result.status == 0 || (result.status == 1 && strstr(result.output, ": error: ") &&
                                         !strstr(result.output, "Sanitizer")),
                  "round %d:\n%s", round, result.output);
    }
}

Test(sources, a_block_size_of_the_sources_own_rules_out_a_wrapper) {
    builds("namespace own { constexpr uint3 blockDim{64, 1, 1};\n"
           "__global__ void k(int *x) { *x = blockDim.x; } }",
           NULL);
    CONTAINS(read_file("k.kl.c"), "declares a 'blockDim' of its own");
    builds("__global__ void k(int *x) { *x = blockDim.x; }\n"
           "void start(int *x) { dim3 blockDim(64); k<<<1, blockDim>>>(x); }",
           NULL);
    LACKS(read_file("k.kl.c"), "of its own");
}
