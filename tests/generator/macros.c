/* Each macro and type that libkl supplies under NVRTC is compared with nvcc's own. */
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"

SUITE(macros);

#define NVCC "\"$TOOLKIT/bin/nvcc\" -arch=sm_90 -std=c++17 "
#define HEADERS                                                                                    \
    "#include <float.h>\n#include <inttypes.h>\n#include <limits.h>\n#include <math.h>\n"          \
    "#include <stdio.h>\n#include <stdlib.h>\n#include <sys/types.h>\n#include <time.h>\n"
#define SAME_TYPE                                                                                  \
    "template <class A, class B> constexpr bool same = false;\n"                                   \
    "template <class A> constexpr bool same<A, A> = true;\n"
#define WITH_NVRTC "kernels: {k: {compiler: nvrtc}}"

Test(macros, ours_have_the_values_and_types_of_nvccs) {
    write_file("empty.cu", HEADERS);
    succeeds(shell(NVCC "-E -Xcompiler -dM empty.cu | cut -d' ' -f2 | sort > theirs && "
                        "cd \"$TESTS/../templates\" && cat cuda_macros.h shims/*.h | "
                        "sed -n 's/^#define \\(\\w*\\) .*/\\1/p' | sort -u | comm -12 - "
                        "\"$OLDPWD/theirs\" > \"$OLDPWD/both\""));
    char *names = (char *)read_file("both");
    const char *asked = HEADERS;
    for (const char *name; (name = strsep(&names, "\n")) && *name;)
        asked = text_of("%s@ \"%s\" %s\n", asked, name, name);
    write_file("asked.cu", asked);
    char *answers = (char *)succeeds(shell(NVCC "-E -Xcompiler -P asked.cu | grep '^@'"));
    const char *source = "";
    size_t compared = 0;
    for (char *line; (line = strsep(&answers, "\n")) && *line;) {
        strsep(&line, "\"");
        const char *name = strsep(&line, "\"");
        if (strstr(line, "__") || strchr(line, '"'))
            continue;
        source = text_of("%sstatic_assert(same<decltype(%s), decltype(%s)> && %s == %s);\n", source,
                         name, line, name, line);
        compared++;
    }
    cr_assert_gt(compared, 120);
    builds(text_of(HEADERS SAME_TYPE "__global__ void k() {\n%s}\n", source), WITH_NVRTC);
}

Test(macros, none_of_ours_is_one_that_nvcc_lacks) {
    write_file("empty.cu", HEADERS);
    const char *ours = succeeds(shell(
        NVCC "-E -Xcompiler -dM empty.cu | sed 's/#define \\(\\w*\\).*/\\1/' | sort > theirs && "
             "sed -n 's/^#define \\(\\w*\\).*/\\1/p' \"$TESTS\"/../templates/shims/[!k]*.h "
             "\"$TESTS\"/../templates/shims/kl_p*.h | "
             "grep -iv '^__kl' | sort -u | comm -23 - theirs | grep -Ev "
             "'aarch64|amd64|x86|CHAR_UNSIGNED|^u.*_t$'; true"));
    cr_assert_str_eq(ours, "");
}

Test(macros, what_klgen_takes_nvrtc_to_define_is_defined) {
    const char *tests = succeeds(shell("cd \"$TESTS/../templates\" && sed -n 's/^#define "
                                       "\\(\\w*\\).*/#ifndef \\1\\n#error \\1\\n#endif/p' "
                                       "cuda_macros.h nvrtc_macros.h annotations.h"));
    write_file("tests.h", tests);
    write_file("k.cu", "__global__ void k() {\n#ifndef __KLGEN__\n#include \"tests.h\"\n#endif\n}");
    write_file("k.yaml", WITH_NVRTC);
    succeeds(klgen("k.yaml"));
}

Test(macros, the_c_types_are_nvccs) {
    const char *source =
        HEADERS SAME_TYPE "__global__ void k() {\n"
                          "static_assert(same<int64_t, long> && same<uint64_t, unsigned long> && "
                          "same<intptr_t, long>);\n"
                          "static_assert(same<int_fast16_t, long> && same<uint_fast32_t, unsigned "
                          "long> && same<int_fast8_t, signed char>);\n"
                          "static_assert(same<uintmax_t, unsigned long> && same<time_t, long> && "
                          "same<ssize_t, long>);\n"
                          "static_assert(same<decltype(INT64_C(1)), long> && "
                          "same<decltype(UINT64_C(1)), unsigned long>);\n}";
    builds(source, WITH_NVRTC);
    succeeds(shell(NVCC "-ptx k.cu"));
}

Test(macros, mixed_arguments_give_nvccs_types) {
    const char *source = HEADERS SAME_TYPE
        "__global__ void k(float f, double d, int i) {\n"
        "static_assert(same<decltype(pow(f, 2)), double> && same<decltype(std::pow(f, i)), "
        "double>);\n"
        "static_assert(same<decltype(pow(f, f)), float> && same<decltype(pow(f, d)), double>);\n"
        "static_assert(same<decltype(fma(f, 2, f)), double> && same<decltype(fma(f, f, f)), "
        "float>);\n"
        "static_assert(same<decltype(sqrt(i)), double> && same<decltype(fmax(f, 0)), double>);\n}";
    builds(source, WITH_NVRTC);
    succeeds(shell(NVCC "-ptx k.cu"));
}

Test(macros, the_name_pow_stays_the_users) {
    builds("struct S { int pow; };\n"
           "namespace my { __device__ int pow(int a, int b) { return a << b; } }\n"
           "__global__ void k(S s, int *o) { using my::pow; *o = pow(s.pow, 2); }",
           WITH_NVRTC);
    builds("__global__ void k(int *o) { *o = pow; }",
           "kernels: {k: {compiler: nvrtc, tune: {pow: [1, 2]}}}");
}
