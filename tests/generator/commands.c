#include <jansson.h>
#include <stdlib.h>

#include "fixture.h"

SUITE(commands);

#define FILL                                                                                       \
    "template <int ITEMS> __global__ void fill(int n, int *out) { static_assert(ITEMS != 3, "      \
    "\"no\"); out[0] = ITEMS; }"
#define FILL_SPEC                                                                                  \
    "kernels:\n  fill:\n    tune: {threads: {from: 32, to: 128, step: 32}, ITEMS: [1, 2, 3]}\n"    \
    "    restrictions: [threads * ITEMS <= 192]\n    problem_size: n\n    block_size: threads\n"

static json_t *json_from(const char *arguments) {
    const char *output = succeeds(shell(text_of("\"$KLGEN\" %s 2>/dev/null", arguments)));
    json_t *json = json_loads(output, 0, NULL);
    cr_assert(json, "%s", output);
    return json;
}

Test(commands, output_matches_the_golden_files_from_any_folder) {
    succeeds(shell(
        "mkdir 'other place' && cp \"$TESTS\"/golden/* 'other place' && rm 'other place'/*.kl.*"));
    succeeds(klgen("-o out \"$PWD/other place/axpy.yaml\""));
    succeeds(shell("diff -u \"$TESTS/golden/axpy.kl.h\" out/axpy.kl.h && diff -u "
                   "\"$TESTS/golden/axpy.kl.c\" out/axpy.kl.c"));
}

Test(commands, list_shows_templates_and_only_warns_about_the_rest) {
    write_kernel("#include \"absent.h\"\nUnknown helper();\nstruct P { REAL a[3]; };\n"
                 "namespace n { __global__ void a(P p, const int (&r)[4]) {} }\ntemplate <class T> "
                 "__global__ void b(T t, T *u) {}",
                 NULL);
    CONTAINS(succeeds(klgen("list -D REAL=double k.cu")), "warning: cannot find 'absent.h'");
    json_t *list = json_from("list --json -D REAL=double k.cu");
    const char *names[2];
    int sizes[3];
    SAME(json_unpack(list, "[{ss s[{si}{si}]}{ss s[{sn}{si}]}]", "name", &names[0], "parameters",
                     "size", &sizes[0], "size", &sizes[1], "name", &names[1], "parameters", "size",
                     "size", &sizes[2]),
         0);
    cr_assert(strcmp(names[0], "n::a") == 0 && sizes[0] == 24 && sizes[1] == 8 && sizes[2] == 8);
    json_decref(list);
    SAME(klgen("list k.cu").status, 1);
    SAME(klgen("init k.cu").status, 1);
}

Test(commands, check_counts_compiles_and_judges_records) {
    write_kernel(FILL, FILL_SPEC);
    write_file("w/fill.wisdom",
               FILL_HEADER RECORD("64, 2", "8", 1) "{\"config\": [32, 2], \"problem_size\": [9], "
                                                   "\"time\": 1, \"source_hash\": \"old\"}\n");
    const char *output = succeeds(klgen("check --wisdom w k.yaml"));
    CONTAINS(output, "fill: 9 valid of 12 configurations");
    CONTAINS(output, "w/fill.wisdom:2, sm_90 {threads=64, ITEMS=2}: ");
    CONTAINS(output, "0 bytes of spills");
    LACKS(output, ": 0 registers");
    CONTAINS(output, "w/fill.wisdom:3:1: warning: stale record");
    write_file("w/fill.wisdom", FILL_HEADER RECORD("128, 2", "8", 1) RECORD("32, 3", "8", 1));
    outcome result = klgen("check --wisdom w k.yaml");
    SAME(result.status, 1);
    CONTAINS(result.output, "w/fill.wisdom:2:1: error: invalid record");
    CONTAINS(result.output, "ITEMS=3}: does not compile");
}

Test(commands, the_source_hash_ignores_comments_and_other_kernels) {
    const char *hashes[3];
    static const char *const sources[] = {
        FILL, "// note\n\n\n\n\n\n\n\n\n\n__global__ void other() {}\n" FILL, "#define X\n" FILL};
    for (size_t i = 0; i < 3; i++) {
        succeeds(klgen(text_of("--no-check %s", write_kernel(sources[i], FILL_SPEC))));
        hashes[i] = shell("grep KL_STUB_VERSION k.kl.c").output;
    }
    cr_assert_str_eq(hashes[0], hashes[1]);
    cr_assert_str_neq(hashes[0], hashes[2]);
}

Test(commands, explain_says_which_and_why) {
    write_kernel(FILL, FILL_SPEC);
    write_file("w/fill.wisdom", FILL_HEADER RECORD("64, 2", "1024", 1) RECORD("32, 1", "64", 1));
    static const char *const cases[][2] = {{"--device 'Fake GPU' --cc 90 --size 1024", "exact"},
                                           {"--device 'Fake GPU' --cc 90 --size 900x2", "size"},
                                           {"--device Twin --cc 9.0 --size 1024", "capability"},
                                           {"--device Old --cc 75 --size 1024", "other"}};
    for (size_t i = 0; i < 4; i++) {
        json_t *answer =
            json_from(text_of("explain k.yaml --kernel fill --wisdom w --json %s", cases[i][0]));
        const char *match;
        const char *file;
        int threads;
        int line;
        SAME(json_unpack(answer, "{s{si} ss ss si}", "config", "threads", &threads, "match", &match,
                         "file", &file, "line", &line),
             0);
        cr_assert(threads == 64 && line == 2 && strcmp(match, cases[i][1]) == 0 &&
                  strcmp(file, "w/fill.wisdom") == 0);
        json_decref(answer);
    }
    CONTAINS(succeeds(klgen("explain k.yaml --cc 90 --size 5")),
             "config: threads=32, ITEMS=1\nmatch:  default");
}

Test(commands, the_schema_has_every_key) {
    write_kernel(FILL, "defaults: {zzzzzzzzzzzzzzzzzzzz: 1}");
    const char *message = klgen("k.yaml").output;
    json_t *schema = json_loads(klgen("schema").output, 0, NULL);
    json_t *keys = json_object_get(
        json_object_get(json_object_get(schema, "definitions"), "kernel"), "properties");
    const char *listed = "";
    for (void *key = json_object_iter(keys); key; key = json_object_iter_next(keys, key))
        listed = text_of("%s%s%s", listed, *listed ? ", " : "", json_object_iter_key(key));
    CONTAINS(message, text_of("the keys are %s\n", listed));
    json_decref(schema);
}

Test(commands, a_toolkit_without_headers_does_not_hide_a_whole_one) {
    write_kernel("#include <cuda_fp16.h>\n__global__ void k(__half *x) {}\n", NULL);
    write_file("wheel/lib/libnvrtc.so.13", "");
    succeeds(shell("CUDA_HOME=wheel LD_LIBRARY_PATH=wheel/lib \"$KLGEN\" k.cu"));
}

Test(commands, extensions_may_be_in_capitals) {
    write_file("K.CU", "__global__ void k(int n) {}\n");
    write_file("K.Yaml", "kernels: {renamed: {function: k}}\n");
    succeeds(klgen("K.Yaml"));
    CONTAINS(read_file("K.kl.h"), "kl_launch_renamed");
}

Test(commands, a_repeat_is_found_in_the_longest_list) {
    const char *values = "";
    for (int i = 0; i < 4095; i++)
        values = text_of("%s%d, ", values, i);
    const char *source = "__global__ void k(int n) {}\n";
    const char *spec = "kernels: {k: {tune: {t: [%s%s]}}}\n";
    succeeds(klgen(write_kernel(source, text_of(spec, values, "4095"))));
    CONTAINS(klgen(write_kernel(source, text_of(spec, values, "77.0"))).output,
             "values 78 and 4096 of 't' are the same");
    CONTAINS(klgen(write_kernel(source, text_of(spec, values, "-0.0"))).output,
             "values 1 and 4096");
}

Test(commands, a_stub_of_another_release_does_not_compile) {
    succeeds(klgen(write_kernel("__global__ void k(int n) {}\n", NULL)));
    const char *compile = "cc -fsyntax-only -I \"$KL_INCLUDE\" k.kl.c";
    succeeds(shell(compile));
    succeeds(shell("sed -i 's/define KL_STUB_DEFINITIONS.*/define KL_STUB_DEFINITIONS/' k.kl.c"));
    CONTAINS(shell(compile).output, "generate it again");
}

Test(commands, a_header_that_the_toolkit_lacks_is_blamed_on_it) {
    write_kernel("#include <cuda_fp16.h>\n__global__ void k(__half *x) {}\n", NULL);
    const char *old = getenv("OLD_NVRTC");
    if (!old || !*old)
        cr_skip_test("KLGEN_TEST_OLD_NVRTC is not set");
    /* As an environment of libraries alone, which has no bin. */
    succeeds(shell("mkdir env && ln -s \"$OLD_NVRTC\" env/lib"));
    const char *output = shell("PATH=$PWD/env/bin:$PATH \"$KLGEN\" --arch 70 k.cu").output;
    CONTAINS(output, "not among the headers beside");
    CONTAINS(output, "env/lib/libnvrtc.so.12");
}
