/* Whatever nvcc compiles gives a launcher. NVRTC keeps what it compiles with the same meaning. */
#include "fixture.h"

SUITE(second_compiler);

#define MAIN "\nint main() {}\n"

static bool gets_nvcc(const char *source, const char *spec) {
    builds(source, spec);
    return strstr(read_file("k.kl.c"), "--compiler=nvcc") != NULL;
}

#define STAYS(name, source)                                                                        \
    Test(second_compiler, nvrtc_keeps_##name) {                                                    \
        cr_assert(!gets_nvcc(source, NULL));                                                       \
    }
#define GOES(name, source)                                                                         \
    Test(second_compiler, nvcc_takes_##name) {                                                     \
        cr_assert(gets_nvcc(source, NULL));                                                        \
    }

STAYS(a_local_with_a_host_class_name,
      "#include <pthread.h>\nstruct worker { pthread_t id; };\n"
      "__global__ void k(int *x) { int worker = threadIdx.x; x[worker] = 1; }" MAIN)
STAYS(an_enumerator_with_a_host_class_name,
      "#include <string>\nenum class Mode { Plain, Log };\nstruct Log { std::string text; };\n"
      "__global__ void k(Mode m, int *x) { *x = m == Mode::Plain; }" MAIN)
STAYS(a_pasted_constant, "#define JOIN(a, b) a##b\nconst int TILE_SMALL = 16;\n"
                         "__global__ void k(int *x) { *x = JOIN(TILE_, SMALL); }" MAIN)
STAYS(a_table_that_macros_open_and_close, "#define OPEN(name) const __device__ int name[] = "
                                          "{\n#define CLOSE() };\nOPEN(primes) 2, 3, CLOSE()\n"
                                          "__global__ void k(int *x) { *x = primes[*x]; }" MAIN)
STAYS(host_functions_that_a_trait_asks_about,
      "struct Box { int size() const { return 1; } operator long() const; };\nchar width(Box);\n"
      "template <class T> __device__ constexpr auto has(int) -> decltype(T().size(), long(T()), "
      "width(T()), 1) { return 1; }\n"
      "template <class T> __device__ constexpr int has(long) { return 0; }\n"
      "__global__ void k() { static_assert(has<Box>(0) && sizeof(width(Box())) == 1, \"\"); }" MAIN)
STAYS(wide_integers,
      "__global__ void k(unsigned long *x) { *x = (unsigned __int128)x[1] * x[2] >> 64; }")
STAYS(a_signature_that_only_the_real_headers_give,
      "#include <cmath>\nstruct P { float a = sqrtf(2); };\n__global__ void k(P p, float *x) { *x "
      "= p.a; }")
STAYS(
    tests_that_come_out_alike,
    "#include <cuda.h>\n#ifndef M_PI\n#define M_PI 3\n#endif\n#ifdef __GNUC__\nvoid host() "
    "{}\n#endif\n"
    "#if (defined(__GNUC__) || defined(__CUDACC__)) && CUDA_VERSION > 11000 && !defined(FLT_MAX)\n"
    "__global__ void k() { static_assert(M_PI > 3.14, \"\"); }\n#endif" MAIN)
STAYS(int64_t_beside_the_toolkits_headers,
      "#include <cuda/std/limits>\n#include <cuda_pipeline.h>\n#include "
      "<cuda_awbarrier.h>\n#include <cstdint>\n"
      "__device__ void f(long *) {}\n__global__ void k(int64_t *x, cuda::std::int64_t *y) { f(x), "
      "f(y); __pipeline_commit(); }")

GOES(a_statement_expression, "__global__ void k(int *x) { *x = ({ int y = x[1]; y * y; }); }")
GOES(more_of_the_standard_library,
     "#include <cstddef>\n#include <algorithm>\n__global__ void k(std::byte *b, int *x) { *x = "
     "std::min({x[1], x[2], (int)*b}); }")
GOES(thrust, "#include <thrust/complex.h>\n__global__ void k(thrust::complex<float> *z, "
             "thrust::complex<float> a) { *z = thrust::exp(a); }")
GOES(a_source_that_calls_its_own_launchers,
     "#include \"k.kl.h\"\nstatic kl_policy policy;\n__global__ void k(int *x) { register int y = "
     "x[1]; *x = y; }\n"
     "int main() { return kl_launch_k_with(&policy, {1}, {1}, 0); }")
GOES(a_macro_of_a_system_header, "#include <sys/param.h>\n#ifndef MIN\n#define MIN(a, b) "
                                 "0\n#endif\n__global__ void k(int *x) { *x = MIN(x[1], x[2]); }")

Test(second_compiler, a_type_follows_the_host_compilers_macros) {
    cr_assert(gets_nvcc("#if __GNUC__ >= 5 && !defined(__clang__)\ntypedef short "
                        "T;\n#else\ntypedef char T;\n#endif\n"
                        "__global__ void k(T x) {}",
                        NULL));
    CONTAINS(read_file("k.kl.h"), "short x)");
    CONTAINS(succeeds(klgen("k.cu")),
             "k.cu:1:1: note: nvcc compiles 'k', since this #if tests '__GNUC__'");
}

Test(second_compiler, a_struct_with_a_complex_has_the_hosts_layout) {
    cr_assert(!gets_nvcc(
        "#include <complex>\nstruct S { float a; std::complex<float> z; };\n"
        "__global__ void k(S *s, std::complex<double> *w) {\n"
        "static_assert(sizeof(S) == 12 && alignof(std::complex<double>) == 8, \"\");\n"
        "constexpr std::complex<float> p = std::complex<float>(1, 2) + 3.f - "
        "std::complex<float>(0, 7);\n"
        "static_assert(p.real() == 4 && std::imag(-p) == 5 && std::conj(p) != p, \"\");\n"
        "s->z *= std::pow(s->z, 2.f) / std::polar(s->a, 1.f) + tanh(s->z) * std::pow(2.f, s->z);\n"
        "*w += s->z; *w /= std::abs(*w) + std::sqrt(2.) + std::norm(std::pow(*w, *w)); w[1] = 1; }",
        NULL));
    CONTAINS(read_file("k.kl.h"), "KL_ASSERT_OFFSET(kl_k_S, z, 4)");
}

/* The host's compiler, with its own <tuple>, checks the same assertions. */
Test(second_compiler, a_tuple_has_the_hosts_layout_and_behaviour) {
    write_file(
        "tuples.h",
        "#include <tuple>\n#include <utility>\nusing std::get;\nusing std::tuple;\nstruct None "
        "{};\n"
        "constexpr tuple<char, int, short> t(1, 2, 3);\n"
        "static_assert(sizeof t == 12 && sizeof(tuple<char, char, double>) == 16);\n"
        "static_assert(sizeof(tuple<char, tuple<char, int>, char>) == 16);\n"
        "static_assert(sizeof(tuple<None, int>) == 4 && sizeof(tuple<int, tuple<>>) == 4);\n"
        "static_assert(get<2>(t) == 3 && get<int>(t) == 2 && get<0>(tuple<int>()) == 0);\n"
        "static_assert(t == std::make_tuple(1, 2, 3) && t < tuple<int, int, int>{1, 3, 0});\n"
        "static_assert(tuple<long, long, double>(t) == t && tuple<int, int>(std::make_pair(1, 2)) "
        "== tuple(1, 2));\n"
        "static_assert(get<3>(std::tuple_cat(t, std::make_tuple(4.5), t)) == 4.5);\n"
        "static_assert(std::apply([](int a, int b, int c) { return a + b * c; }, t) == 7);\n"
        "static_assert(std::tuple_size_v<decltype(t)> == 3 && get<1>(std::forward_as_tuple(1, 5)) "
        "== 5);\n"
        "static_assert(sizeof(std::tuple_element_t<2, decltype(t)>) == 2);\n");
    succeeds(shell("c++ -std=c++17 -fsyntax-only -x c++ tuples.h"));
    cr_assert(!gets_nvcc("#include \"tuples.h\"\nstruct S { tuple<char, int, char> t; char c; };\n"
                         "__device__ tuple<int, int, int> f() { return {1, 2, 3}; }\n"
                         "__global__ void k(S *s, int *x) {\n"
                         "std::tie(x[0], std::ignore, x[1]) = f(); s[1].t = s->t = t;\n"
                         "auto &[a, b, c] = s->t; auto [d, e] = std::tie(a, b); d = e = c; }",
                         NULL));
    CONTAINS(read_file("k.kl.h"), "KL_ASSERT_OFFSET(kl_k_S, c, 12)");
}

Test(second_compiler, a_test_that_a_tunable_can_reach_counts) {
    cr_assert(gets_nvcc("__global__ void k(int *x) {\n#if FAST && defined(__SSE2__) + "
                        "defined(__ARM_NEON)\n*x = 1;\n#endif\n}",
                        "kernels: {k: {tune: {FAST: [0, 1]}}}"));
}

Test(second_compiler, the_spec_can_force_either) {
    cr_assert(gets_nvcc("__global__ void k() {\n#ifdef __CUDACC_RTC__\n#error\n#endif\n}",
                        "kernels: {k: {compiler: nvcc}}"));
    write_kernel("__global__ void k() { register int y; }", "kernels: {k: {compiler: nvrtc}}");
    CONTAINS(klgen("k.yaml").output, "k.cu:1:23: error: ");
    write_kernel("__global__ void k() {}", "kernels: {k: {compiler: gcc}}");
    CONTAINS(klgen("k.yaml").output, "compiler must be nvrtc or nvcc");
}

Test(second_compiler, its_code_is_embedded_as_ptx_or_for_the_architectures_named) {
    write_kernel("__global__ void a() { register int y; }\n__global__ void b() { register int y; }",
                 NULL);
    succeeds(klgen("k.cu"));
    SAME(occurrences(read_file("k.kl.c"), "static const char kl_image_"), 2);
    CONTAINS(read_file("k.kl.c"), "/* sm_90 */ {9, 0x3ff, true");
    LACKS(read_file("k.kl.c"), "ELF");
    succeeds(klgen("--arch 80 k.cu"));
    SAME(occurrences(read_file("k.kl.c"), "177ELF"), 1);
    CONTAINS(succeeds(klgen("check k.cu")), "registers");
}

Test(second_compiler, without_it_the_error_names_what_needs_it) {
    write_kernel("__global__ void k() { register int y; }", NULL);
    outcome result = shell("CUDACXX=/no/nvcc \"$KLGEN\" k.cu");
    SAME(result.status, 1);
    CONTAINS(result.output, "k.cu:1:23: error: ");
    CONTAINS(result.output, "it needs nvcc; but nvcc was not found");
    write_kernel("#ifdef __GNUC__\n__global__ void k() {}\n#endif", NULL);
    CONTAINS(shell("CUDACXX=/no/nvcc \"$KLGEN\" k.cu").output,
             "'k' needs nvcc, since this #if tests '__GNUC__'");
}

Test(second_compiler, macros_and_options_stay_text) {
    write_kernel(
        "__global__ void k(const char **x) { *x = TEXT; }",
        "kernels: {k: {compiler: nvcc, options: ['-DTEXT=\"a, $(touch made) `touch made`\"']}}");
    succeeds(shell("mkdir 'a b,c' && TMPDIR=\"$PWD/a b,c\" \"$KLGEN\" k.yaml && rmdir 'a b,c'"));
    CONTAINS(shell("\"$KLGEN\" \"--option=-Xptxas=-v;touch $PWD/made\" k.yaml").output,
             "not safe to give to nvcc");
    SAME(shell("test -e made").status, 1);
}

Test(second_compiler, host_code_does_not_change_its_fingerprint) {
    const char *stubs[3];
    for (int i = 0; i < 3; i++) {
        write_kernel(text_of("__global__ void k(int *x) { register int y = %d; *x = y; }\nint "
                             "main() { return %d; }",
                             i / 2, i),
                     NULL);
        succeeds(klgen("--arch 90 k.cu"));
        stubs[i] = succeeds(shell("grep -A1 'KL_STUB_VERSION, &' k.kl.c"));
    }
    cr_assert_str_eq(stubs[0], stubs[1]);
    cr_assert_str_neq(stubs[1], stubs[2]);
}

Test(second_compiler, include_next_goes_on_through_the_folders) {
    write_file("a/wrap.h", "#include_next <wrap.h>\n#define ONE 1\n");
    write_file("b/wrap.h", "#define TWO 2\n");
    write_kernel("#include <wrap.h>\n__global__ void k() { static_assert(ONE + TWO == 3); }", NULL);
    LACKS(succeeds(klgen("-Ia -Ib k.cu")), "nvcc");
}

Test(second_compiler, mirrors_have_the_compilers_layout) {
    const char *header = builds("#include <array>\n#include <thrust/pair.h>\nstruct Tag "
                                "{};\nstruct Tagged : Tag { Tag tag; float x; };\n"
                                "template <class T> struct Row { T *p; };\n"
                                "template <class T> struct Grid { T *p; long pitch; __device__ "
                                "Row<T> row(int i) { return {p}; } };\n"
                                "__global__ void k(Tagged t, Grid<float> g, Grid<char> *more, "
                                "thrust::pair<char, double> pair) {}",
                                NULL);
    CONTAINS(header, "KL_ASSERT_OFFSET(kl_k_Tagged, x, 4)");
    CONTAINS(header, "KL_ASSERT_LAYOUT(kl_k_Grid_float, 16, 8)");
    CONTAINS(header, "KL_ASSERT_LAYOUT(kl_k_Grid_char, 16, 8)");
    CONTAINS(header, ", second, 8)");
}
