/* Entries with `for`, constants of the source in expressions, and `include`. */
#include "fixture.h"

SUITE(families);

#define TEMPLATE "template <class T, int N> __global__ void k(int n, T *x) { x[0] = N; }\n"
#define ENTRY "kernels:\n  k:\n    problem_size: n\n    block_size: 32\n    "
#define FUNCTORS                                                                                   \
    "#ifndef TILE\n#define TILE 1\n#endif\n"                                                       \
    "struct A { static constexpr int block = 96, tile = 2 * TILE; static constexpr float share = " \
    "0.5f;\n  __device__ void operator()(float *x, int i) const { x[i] = tile; } };\n"             \
    "struct B { __device__ void operator()(float *x, int i) const {}\n"                            \
    "  __device__ void operator()(int *x, int i) const {} };\n"                                    \
    "template <class F, class... Args> __global__ void k(int n, Args... args) { F()(args..., n); " \
    "}\n"

static void refuses(const char *source, const char *spec, const char *message) {
    outcome result = klgen(write_kernel(source, spec));
    cr_assert_eq(result.status, 1, "%s", result.output);
    CONTAINS(result.output, message);
}

static const char *listing(void) {
    return succeeds(klgen("list --json k.yaml"));
}

Test(families, values_are_in_the_name_in_the_order_written_and_each_has_its_wisdom) {
    const char *header = builds(TEMPLATE, ENTRY "for: {N: [-1, 2], T: [unsigned int]}");
    CONTAINS(header, "kl_launch_k_minus_1_unsigned_int(kl_stream stream, int n, unsigned int *x);");
    CONTAINS(header, "kl_launch_k_2_unsigned_int(");
    CONTAINS(listing(), "\"key\": \"k_2_unsigned_int\"");
    CONTAINS(builds(TEMPLATE, "defaults: {for: {T: [int, float]}, tune: {N: [1, 2]}}"),
             "kl_launch_k_float(");
}

Test(families, other_names_serve_templates_inputs_tunables_and_macros) {
    const char *header = builds(
        "template <class R> struct Pair { R a, b; };\n"
        "template <class P> __global__ void k(int n, P *x, REAL y) { x->a = y * W; }",
        ENTRY "for: {R: [short], REAL: [float, double], WIDTH: [4]}\n    template: {P: Pair<R>}\n"
              "    inputs: {limit: R}\n    tune: {W: [WIDTH, 8]}\n    shared_memory: 2 * WIDTH");
    CONTAINS(header, "kl_launch_k_short_double_4(kl_stream stream, short limit, int n, "
                     "kl_k_Pair_short *x, double y);");
    CONTAINS(read_file("k.kl.c"), "{\"W\", \"4, 8\"");
}

Test(families, a_qualifier_applies_to_the_whole_of_a_value) {
    builds("template <class T, class U> __global__ void k(int n) {\n"
           "  static_assert(std::is_same<U, const T>::value, \"\"); }",
           ENTRY "headers: [type_traits]\n    for: {T: [float *, const int *, int], U: [const T]}");
}

Test(families, a_type_compares_as_a_string_in_macros_and_template_arguments) {
    builds("template <class T, int N> __global__ void k(int n) {\n"
           "  static_assert(N == sizeof(T) && WORDS == N / 4, \"\"); }",
           ENTRY "for: {T: [float, double]}\n    template: {N: \"T == 'float' ? 4 : 8\"}\n"
                 "    defines: {WORDS: \"'float' != T ? 2 : 1\"}");
}

Test(families, an_if_may_not_test_what_only_the_compiler_knows) {
    const char *source = "enum { A = 1, B };\n#define C 3\n__global__ void k(int n, int *x) {\n"
                         "#if defined(OTHER) && MODE == 2\n*x = MODE + OTHER;\n#endif\n}";
    refuses(source, ENTRY "for: {MODE: [B], OTHER: [1]}", "takes its value 'B' for 0");
    refuses(source, ENTRY "tune: {MODE: [1, B], OTHER: [1]}", "k.cu:4:23: error: the preprocessor");
    refuses(source, ENTRY "tune: {MODE: [float], OTHER: [1]}", "its value 'float'");
    refuses("enum { A = 1, B };\n#define IS_B (MODE == 2 || WANTED)\n#define WANTED IS_B\n"
            "__global__ void k(int n, int *x) {\n#if WANTED\n*x = 1;\n#endif\n}",
            ENTRY "tune: {MODE: [A, B]}", "k.cu:2:15: error: the preprocessor tests 'MODE'");
    builds(source, ENTRY "tune: {MODE: [2, C], OTHER: [A]}");
    builds(
        "#define PASTE(a, b) a##b\n#define SIZE_OF(type) PASTE(SIZE_, type)\n#define SIZE_float 4\n"
        "__global__ void k(int n, REAL *x) {\n#if SIZE_OF(REAL) != 4\n#error\n#endif\n}",
        ENTRY "for: {REAL: [float]}");
}

Test(families, a_pack_is_a_list_or_comes_from_the_functor) {
    CONTAINS(builds(FUNCTORS, ENTRY "for: {F: [A]}"), "_A(kl_stream stream, int n, float *args0);");
    CONTAINS(builds(FUNCTORS, ENTRY "template: {F: A}"), "int n, float *args0);");
    CONTAINS(builds(FUNCTORS, ENTRY "for: [{F: B, Args: [int *]}, {F: B, Args: [float *]}]"),
             "kl_launch_k_B_int_pointer(kl_stream stream, int n, int *args0);");
    refuses(FUNCTORS, ENTRY "for: {F: [A, B]}", "'B' does not tell them");
}

Test(families, expressions_read_constants_that_are_fixed) {
    builds(FUNCTORS, ENTRY "for: {F: [A]}\n    shared_memory: round(F::block * A::share)");
    CONTAINS(read_file("k.kl.c"), "\"round(96 * 0.5)\"");
    builds(FUNCTORS, ENTRY "for: {F: [A]}\n    shared_memory: F::tile\n    defines: {TILE: 5}");
    CONTAINS(read_file("k.kl.c"), "/* shared_memory */ \"10\"");
    builds(FUNCTORS, ENTRY "for: {F: [A]}\n    shared_memory: F::block\n    tune: {TILE: [1, 2]}");
    refuses(FUNCTORS, ENTRY "for: {F: [A]}\n    shared_memory: F::tile\n    tune: {TILE: [1, 2]}",
            "k.yaml:6:20: error: 'A::tile' may change with the macro 'TILE'");
    refuses(FUNCTORS, ENTRY "for: {F: [A]}\n    shared_memory: F::tile\n    defines: {TILE: n > 9}",
            "may change with the macro 'TILE'");
    refuses(FUNCTORS, ENTRY "for: {F: [A]}\n    shared_memory: F::blocks",
            "no member named 'blocks'");
}

Test(families, a_constant_that_an_if_decides_is_not_fixed) {
    const char *source =
        "struct A {\n#if WIDE > 1 && __CUDA_ARCH__ >= 900\n"
        "static constexpr int block = 8;\n#else\nstatic constexpr int block = 4;\n#endif\n};\n"
        "struct B { static constexpr int block = 4;\n__device__ int get() {\n"
        "#if WIDE > 1 && __CUDA_ARCH__ >= 900\nreturn 1;\n#endif\nreturn 2; } };\n"
        "template <class F> __global__ void k(int n, int *x) { *x = sizeof(F) + B().get(); }";
    refuses(
        "constexpr bool wide = WIDE;\nstruct A { static constexpr int block = wide ? 8 : 4; };\n"
        "template <class F> __global__ void k(int n) { n = F::block; }",
        ENTRY "for: {F: A}\n    shared_memory: F::block\n    tune: {WIDE: [0, 1]}", "may change");
    refuses(source, ENTRY "for: {F: A}\n    shared_memory: F::block\n    tune: {WIDE: [1, 2]}",
            "may change with the macro 'WIDE'");
    refuses(source, ENTRY "for: {F: A}\n    shared_memory: F::block\n    defines: {WIDE: 2}",
            "may change with the macro '__CUDA_ARCH__'");
    builds(source, ENTRY "for: {F: B}\n    shared_memory: F::block\n    tune: {WIDE: [1, 2]}");
}

Test(families, a_constant_is_not_fixed_because_clang_makes_up_its_default) {
    const char *source = "enum { HALO = RADIUS == 2, WIDTH, FIXED = 8 };\n"
                         "struct alignas(RADIUS ? 16 : 4) Cell { int x; };\n"
                         "__global__ void k(int n) { n = WIDTH + sizeof(Cell); }";
    refuses(source, ENTRY "shared_memory: ::WIDTH\n    tune: {RADIUS: [0, 2, 7]}", "may change");
    refuses(source, ENTRY "shared_memory: sizeof(Cell)\n    tune: {RADIUS: [0, 7]}", "may change");
    refuses(source, ENTRY "shared_memory: ::WIDTH\n    defines: {RADIUS: n}", "may change");
    builds(source, ENTRY "shared_memory: ::FIXED\n    tune: {RADIUS: [0, 2, 7]}");
}

Test(families, a_constant_must_be_the_same_on_the_cpu) {
    const char *source =
        "#ifdef __KLGEN_HOST__\nconstexpr int A = 1, B = 4;\n#else\n"
        "constexpr int A = 256, B = 4;\n#endif\n__global__ void k(int n) { n = A + B; }";
    refuses(source, ENTRY "shared_memory: ::A", "may change with the macro '__KLGEN_HOST__'");
    builds(source, ENTRY "shared_memory: ::B");
}

Test(families, a_macro_that_is_a_constant_has_its_type) {
    const char *source =
        "constexpr float f = -0.1f, whole = 2; constexpr unsigned u = 7; constexpr long l = 1;\n"
        "__global__ void k(int n) {\n"
        "static_assert(sizeof(F) == 4 && F == f && sizeof(WHOLE) == 4 && WHOLE / 4 > 0);\n"
        "static_assert(U - 8 > 0 && sizeof(L) == 8); }";
    builds(source, ENTRY "defines: {F: '::f', WHOLE: '::whole', U: '::u', L: '::l'}");
    refuses(source, ENTRY "defines: {F: '::f', WHOLE: '::whole', U: 7, L: '::l'}",
            "static assertion failed");
}

Test(families, two_functors_must_agree_on_the_pack) {
    const char *source =
        "template <class T> struct Set { __device__ void operator()(T *x, T v) { *x = v; } };\n"
        "struct Add { __device__ void operator()(float *x, float v) { *x += v; } };\n"
        "struct Count { __device__ void operator()(float *x, int v) { *x += v; } };\n"
        "template <class F, class G, class... A> __global__ void k(int n, A... a) { F()(a...); "
        "G()(a...); }";
    CONTAINS(builds(source, ENTRY "for: {F: Add, G: Set<float>}"), "float *a0, float a1);");
    refuses(source, ENTRY "for: {F: Count, G: Add}",
            "'Count' takes (float *, int) while 'Add' takes (float *, float)");
}

Test(families, enumerators_and_named_constants_are_numbers_in_expressions) {
    builds("enum class Mode { a, b = 7 }; constexpr int HALO = 3;\n"
           "template <class T> struct Traits { static constexpr int size = sizeof(T); };\n"
           "template <Mode M, class T> __global__ void k(int n) {}",
           ENTRY "for: {M: [Mode::b], T: [double], H: [HALO]}\n    tuning_key:\n"
                 "      expression: \"'' + (M == Mode::b) + H + ::HALO + Traits<T>::size\"");
    CONTAINS(listing(), "\"key\": \"true338\"");
}

Test(families, an_entrys_names_come_before_those_of_the_defaults) {
    CONTAINS(builds(TEMPLATE, "defaults: {for: {T: [int], N: [1]}}\n" ENTRY "for: {N: [2]}"),
             "kl_launch_k_2_int(");
}

Test(families, what_cannot_be_a_template_argument_leaves_the_c_functions) {
    write_kernel("__global__ void k(int n, float *x) { *x = GAIN; }",
                 ENTRY "for: {GAIN: [0.5, 2.5]}");
    CONTAINS(succeeds(klgen("k.yaml")), "C++ gets no template kl_launch_k");
    CONTAINS(read_file("k.kl.h"), "kl_launch_k_2_5(");
}

Test(families, instances_that_share_a_key_do_not_call_each_others_records_stale) {
    write_kernel(TEMPLATE,
                 ENTRY "for: {T: [int, float]}\n    tune: {N: [1, 2]}\n    tuning_key: both");
    const char *fingerprint = strstr(listing(), "\"fingerprint\"");
    write_file("both.wisdom",
               text_of("{\"version\": \"1.0\", \"tunable_parameters\": [\"N\"]}\n"
                       "{\"config\": [2], \"problem_size\": [9], \"time\": 1, %.*s}\n",
                       (int)(strchr(fingerprint + 16, '"') + 1 - fingerprint), fingerprint));
    cr_assert_str_empty(succeeds(klgen("--wisdom . k.yaml")));
    SAME(occurrences(read_file("k.kl.c"), "both.wisdom"), 1);
    LACKS(succeeds(klgen("check --wisdom . k.yaml")), "warning");
    write_file("k.cu", "template <class T, int N> __global__ void k(int n, T *x) {}");
    CONTAINS(succeeds(klgen("--wisdom . k.yaml")), "stale");
}

Test(families, mistakes_name_their_cause) {
    static const char *const cases[][2] = {
        {"{T: [int, int], N: 1}", "<int, 1> and <int, 1> would both be named 'k_int_1'"},
        {"{T: [unsigned, unsigned int], N: 1}", "are one instance, spelt in two ways"},
        {"{T: [Pair<int, 2>], N: 1}", "put this one in quotes"},
        {"{T: [], N: 1}", "'T' needs at least one value"},
        {"{T: int, N: 1, M: [1, 2]}", "'M' is no template parameter"},
        {"[{T: int, N: 1}, {T: float}]", "must have the names of the first"},
        {"[{T: int, N: 1}, {T: float, M: 1}]", "'N' has no value here"},
        {"[]", "'for' needs names"},
        {"float", "must be a map"},
        {"{T: int, N: 1}\n    tune: {N: [1, 2]}", "'N' is given by both 'for' and 'tune'"},
        {"{T: int, N: 1, V: 1}\n    defines: {V: 3}", "by both 'for' and 'defines'"},
        {"{T: flaot, N: 1}", "flaot"},
        {"{T: int, N: 1}\n  k_int_1: {function: k, template: {T: int, N: 2}}", "is taken"},
        {"{A: &a [1, 2, 3, 4, 5, 6, 7, 8, 9], B: *a, C: *a, D: *a}", "limit of 4096"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        refuses(TEMPLATE, text_of(ENTRY "for: %s", cases[i][0]), cases[i][1]);
}

Test(families, included_keys_yield_to_the_entry_and_their_restrictions_always_hold) {
    succeeds(shell("mkdir -p 'shared sets/more'"));
    write_file("shared sets/more/size.h", "#define SIZE 3\n");
    write_file("shared sets/own.h", "#include <size.h>\n");
    write_file("shared sets/small.yaml", "restrictions: N < 8\n");
    write_file("shared sets/tiles.yaml",
               "\xef\xbb\xbfinclude: small.yaml\r\ntune: {N: [1, 2, 8], M: [5, 6]}\r\nheaders: "
               "own.h\r\noptions: [-Imore]\r\nblock_size: 7\r\n");
    builds("template <int N> __global__ void k(int n, int *x) { *x = N + SIZE; }",
           "defaults: {include: shared sets/tiles.yaml}\n" ENTRY
           "tune: {M: ~}\n    restrictions: N != 2");
    CONTAINS(read_file("k.kl.c"), "\"N < 8\",\n    \"N != 2\"");
    CONTAINS(read_file("k.kl.c"), "/* block_size */ {\"32\"");
    LACKS(read_file("k.kl.c"), "\"5, 6\"");
    succeeds(klgen("--depfile k.d k.yaml"));
    CONTAINS(read_file("k.d"), "shared\\ sets/small.yaml");

    builds("__global__ void k(int n) {}",
           "defaults: {include: shared sets/tiles.yaml, tune: {K: [3, 4]}}\n" ENTRY "include: ~");
    CONTAINS(read_file("k.kl.c"), "\"3, 4\"");
    LACKS(read_file("k.kl.c"), "\"1, 2, 8\"");

    write_file("loop.yaml", "include: loop.yaml\n");
    refuses(TEMPLATE, ENTRY "include: loop.yaml", "include itself");
    refuses(TEMPLATE, ENTRY "include: absent.yaml", "k.yaml:5:14: error: there is no file");
    refuses(TEMPLATE, ENTRY "include: k.yaml", "only the keys of an entry");
}

Test(families, a_class_with_a_constraint_is_known_by_its_name) {
    write_file("s.h", "#include <type_traits>\n"
                      "template <class T, typename std::enable_if<sizeof(T) == 4, int>::type = 0>\n"
                      "struct S { T *values; };\n");
    builds("#include \"s.h\"\ntemplate <class T> __global__ void k(int n, T s) {}",
           ENTRY "for: {T: [S<int>]}");
    write_file("call.cpp", "#include \"k.kl.h\"\n#include \"s.h\"\n"
                           "kl_status f() { return kl_launch_k(nullptr, 1, S<int>{}); }\n");
    succeeds(shell("c++ -fsyntax-only" STRICT_FLAGS "call.cpp"));

    succeeds(shell("sed -i 's/T \\*values/float *values/' s.h"));
    CONTAINS(shell("c++ -fsyntax-only" STRICT_FLAGS "call.cpp").output,
             "values points to another type");
}

Test(families, two_sources_may_each_have_a_class_of_one_name) {
    write_file("a.cu", "struct P { int a; };\ntemplate <class T> __global__ void a(P, T) {}");
    write_file("b.cu",
               "template <class T> struct P {};\ntemplate <class T> __global__ void b(P<T>) {}");
    succeeds(shell("echo 'defaults: {for: {T: int}}' | tee a.yaml >b.yaml"));
    succeeds(klgen("a.yaml b.yaml"));
    succeeds(
        shell("c++ -xc++ -fsyntax-only" STRICT_FLAGS "-include a.kl.h -include b.kl.h /dev/null"));
}

Test(families, a_program_may_still_give_a_mirror_the_kernels_name_for_it) {
    builds("struct Span { int a; };\n__global__ void k(Span s) {}", NULL);
    write_file(
        "old.cpp",
        "#define T 3\n#define C 3\n#include \"k.kl.h\"\ntypedef kl_k_Span Span;\n"
        "template <class F> void take(F) {}\nnamespace kl {}\n"
        "void f() { take(kl_launch_k); ::kl_launch_k(0, {1, 1, 1}, {1, 1, 1}, Span{1}); }\n");
    succeeds(shell("c++ -std=c++11 -fsyntax-only" STRICT_FLAGS "old.cpp"));
}

Test(families, each_of_many_instances_reads_its_own_constant) {
    const char *sizes = "1";
    for (int n = 2; n <= 70; n++)
        sizes = text_of("%s, %d", sizes, n);
    write_kernel(
        "template <int N> struct Tile { static constexpr int block = 3 * N; };\n"
        "template <int N> __global__ void k(int n, int *x) {}",
        text_of(
            "kernels:\n  k:\n    grid_size: 1\n    for: {N: [%s]}\n    block_size: Tile<N>::block",
            sizes));
    succeeds(klgen("--no-check k.yaml"));
    const char *at = read_file("k.kl.c");
    for (int n = 1; n <= 70; n++)
        cr_assert(at = strstr(at, text_of("/* block_size */ {\"%d\",", 3 * n)), "%d", n);
}

Test(families, sizeof_is_the_compilers) {
    write_kernel(
        "struct Pair { char a; double b; };\ntemplate <class T> __global__ void k(int n, T *x) {}",
        ENTRY "for: {T: [short, Pair]}\n    shared_memory: n * sizeof(T)");
    succeeds(klgen("k.yaml"));
    CONTAINS(strstr(read_file("k.kl.c"), "\"n * 2\""), "\"n * 16\"");
}
