/* klgen --wisdom and --arch. */
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"

SUITE(embedding);

static const char source[] = "namespace { __device__ int twice(int x) { return 2 * x; } }\n"
                             "#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1209\n"
                             "namespace { __constant__ int start; }\n"
                             "#else\n__constant__ int start;\n#endif\n"
                             "template <int ITEMS> __global__ void fill(int n, int *out) {\n"
                             "    static_assert(ITEMS != 5, \"five is too many\");\n"
                             "    *out = start + twice(n) * ITEMS;\n"
                             "}\n";
#define DEFAULTS                                                                                   \
    "defaults:\n  function: fill\n  tuning_key: fill\n  problem_size: n\n  block_size: threads\n"  \
    "  tune: {threads: [32, 64], ITEMS: [1, 2, 3, 4, 5, 6]}\nkernels:\n"

static const char *generate(const char *wisdom, const char *options) {
    write_kernel(source, DEFAULTS "  fill: {}\n");
    write_file("my wisdom/fill.wisdom", wisdom);
    return succeeds(klgen(text_of("--wisdom 'my wisdom' %s k.yaml", options)));
}

static bool has_binary(const char *architecture, int items) {
    return shell(text_of("grep 'sm_%s [*]/.*_Z4fillILi%dE' k.kl.c", architecture, items)).status ==
           0;
}

static size_t images(void) {
    return occurrences(read_file("k.kl.c"), "static const char kl_image_");
}

Test(embedding, wisdom_alone_embeds_no_binary) {
    generate(FILL_HEADER RECORD("64, 2", "100", 0.25), "--depfile k.d");
    CONTAINS(read_file("k.kl.c"), "{100, 1, 1}, 0.25, \"Fake GPU\", 90");
    SAME(images(), 0);
    CONTAINS(read_file("k.d"), "my\\ wisdom/fill.wisdom");
}

Test(embedding, a_variant_that_another_nvrtc_proved_is_left_out) {
    static const char record[] = FILL_HEADER
        "#if {\"requires\": \"n == 9\", \"tunable_parameters\": [\"kl_bake\"], \"config\": [1], "
        "\"problem_size\": [9], \"time\": 1, \"environment\": {\"nvrtc_version\": %s}}\n";
    CONTAINS(generate(text_of(record, "11080"), "--arch 90"), "compared under NVRTC 11.8");
    SAME(images(), 1);
    CONTAINS(klgen("check --wisdom 'my wisdom' k.yaml").output, "compared under NVRTC 11.8");
    CONTAINS(klgen("explain --wisdom 'my wisdom' k.yaml --kernel fill --cc 90 --size 9").output,
             "NVRTC is not version 11.8");
    CONTAINS(generate(text_of(record, "\"new\""), "--arch 90"),
             "kl_bake=1} of 'fill' is not embedded");
    generate(text_of(record, text_of("%d.0", CUDA_VERSION)), "--arch 90");
    SAME(images(), 2);
}

Test(embedding, takes_no_wisdom_that_was_not_named) {
    write_kernel(source, DEFAULTS "  fill: {}\n");
    write_file("fill.wisdom", FILL_HEADER RECORD("64, 2", "100", 1));
    succeeds(shell("KERNEL_LAUNCHER_WISDOM=. \"$KLGEN\" --arch 90 --no-check k.yaml"));
    LACKS(read_file("k.kl.c"), "Fake GPU");
    SAME(images(), 1);
    CONTAINS(klgen("--wisdom nowhere k.yaml").output, "--wisdom nowhere: No such file");
}

Test(embedding, compiles_what_each_architecture_can_select) {
    generate(FILL_HEADER RECORD("64, 2", "100", 1) RECORD("64, 6", "100", 2)
                 RECORD("32, 2", "9000", 1) RECORD_ON("A", 80, "64, 3", "100", 1)
                     RECORD_ON("B", 86, "64, 4", "100", 1) RECORD_ON("C", 75, "64, 6", "100", 1),
             "--arch 80 --arch sm_90a --arch 80");
    cr_assert(has_binary("90a", 1) && has_binary("90a", 2));
    cr_assert(has_binary("80", 1) && has_binary("80", 3) && has_binary("80", 4));
    SAME(images(), 5);
}

Test(embedding, stores_equal_binaries_once) {
    write_kernel(source, DEFAULTS "  first: {}\n  second: {block_size: 2 * threads}\n");
    succeeds(klgen("--arch 90 k.yaml"));
    SAME(occurrences(read_file("k.kl.c"), "kl_image_0"), 3);
    SAME(images(), 1);
}

Test(embedding, warns_of_what_it_leaves_out) {
    const char *output =
        generate(FILL_HEADER RECORD("64, 5", "100", 1) RECORD("48, 1", "9", 1), "--arch 90");
    CONTAINS(output, "fill.wisdom:3:1: warning: records outside the spec's space");
    CONTAINS(output, "fill.wisdom:2:1: warning: {threads=64, ITEMS=5} of 'fill' is not embedded");
    CONTAINS(output, "five is too many");
    SAME(images(), 1);

    write_kernel(source, "kernels:\n  a: {function: fill, template: {ITEMS: n}}\n"
                         "  b: {function: fill, template: {ITEMS: device.multiprocessor_count}}\n");
    output = succeeds(klgen("--arch 90 k.yaml"));
    CONTAINS(output, "warning: 'a' is not compiled now");
    CONTAINS(output, "warning: 'b' compiles in device.multiprocessor_count");
}

Test(embedding, a_stale_record_stays_to_tell_libkl_unless_there_is_a_newer_one) {
#define STALE                                                                                      \
    "{\"config\": [64, 2], \"problem_size\": [9], \"time\": 1, \"fingerprint\": \"abc\"}\n"
    CONTAINS(generate(FILL_HEADER STALE STALE, "--arch 90"), "of 'fill'; tune it again");
    SAME(occurrences(read_file("k.kl.c"), "\"abc\""), 1);
    SAME(images(), 1);
    generate(FILL_HEADER
             "{\"config\": [64, 2], \"problem_size\": [9], \"time\": 1, \"fingerprint\": \"abc\", "
             "\"environment\": {\"location\": \"host\"}}\n" STALE,
             "");
    SAME(occurrences(read_file("k.kl.c"), "\"abc\""), 2);
    CONTAINS(generate(FILL_HEADER STALE RECORD("64, 2", "9", 1), ""), "it has newer ones");
    LACKS(read_file("k.kl.c"), "\"abc\"");
}

Test(embedding, is_the_same_anywhere) {
    generate(FILL_HEADER RECORD("64, 2", "100", 1), "--arch 80 --arch 90");
    succeeds(shell("mkdir other && cp -r k.cu k.yaml 'my wisdom' other && \"$KLGEN\" -o other "
                   "--wisdom \"$PWD/other/my wisdom\" --arch 80 --arch 90 \"$PWD/other/k.yaml\" && "
                   "cmp k.kl.c other/k.kl.c"));
}

/* The kernel's table holds every byte before every other, so no escape can run into the next. */
Test(embedding, keeps_every_byte_in_c_and_cxx) {
    char *table = calloc(1, 1 << 20);
    cr_assert(table);
    for (size_t i = 0, length = 0; i < 1 << 16; i++)
        length += (size_t)sprintf(table + length, "%zu,%zu,", i >> 8, i & 255);
    write_kernel(text_of("__device__ const unsigned char table[] = {%s};\n"
                         "template <int ITEMS> __global__ void fill(int n, int *out) {"
                         "*out = table[n]; }\n",
                         table),
                 DEFAULTS "  fill: {}\n");
    free(table);
    write_file("w/fill.wisdom", FILL_HEADER RECORD_ON("\\\"?\?/ */", 90, "64, 1", "100", 1e-9));
    succeeds(klgen("--wisdom w --arch 90 k.yaml"));
    write_file("main.c",
               "#include <string.h>\n#include \"k.kl.c\"\n"
               "static unsigned char table[2 << 16];\n"
               "int main(void) {\n"
               "    for (unsigned i = 0; i < 2 << 16; i++)\n"
               "        table[i] = (unsigned char)(i & 1 ? i >> 1 : i >> 9);\n"
               "    return sizeof kl_image_0 != kl_binaries_of_fill[0].image_size + 1 ||\n"
               "        !memmem(kl_image_0, sizeof kl_image_0, table, sizeof table) ||\n"
               "        strcmp(kl_records_of_fill[0].device_name, \"\\\"?\\?/ */\");\n"
               "}\n"
               "void kl_stub_register(kl_stub *s, size_t n) { (void)s, (void)n; }\n"
               "void kl_stub_unregister(kl_stub *s, size_t n) { (void)s, (void)n; }\n");
#define BUILD_AND_RUN                                                                              \
    STRICT_FLAGS "-fwhole-program -ffunction-sections -Wl,--gc-sections main.c && ./a.out"
    succeeds(shell("gcc -std=c11 -D_GNU_SOURCE" BUILD_AND_RUN));
    succeeds(shell("g++ -xc++ -std=c++11" BUILD_AND_RUN));
}

Test(embedding, an_architecture_that_nvrtc_lacks_is_an_error) {
    write_kernel(source, DEFAULTS "  fill: {}\n");
    static const char *const calls[] = {"check --arch 190a", "check --arch 99", "--arch 190"};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        outcome refused = klgen(text_of("%s k.yaml", calls[i]));
        SAME(refused.status, 1);
        CONTAINS(refused.output, "does not know sm_");
    }
    CONTAINS(succeeds(klgen("check --option -arch=compute_80 k.yaml")), "compiles to PTX");
}

Test(embedding, a_cubin_has_the_label_of_its_own_architecture) {
    write_kernel(source, DEFAULTS "  fill: {options: [--gpu-architecture, sm_90a]}\n");
    CONTAINS(succeeds(klgen("--arch 80 --arch 90 k.yaml")), "so it cannot run on sm_80");
    cr_assert(has_binary("90a", 1) && !has_binary("80", 1) && !has_binary("90", 1));
    CONTAINS(succeeds(klgen("check --arch 80 k.yaml")), "default, sm_90a {");
    outcome refused = klgen("--arch 80 --option -arch=sm_90a k.yaml");
    SAME(refused.status, 2);
    CONTAINS(refused.output, "--arch 80 contradicts the option -arch=sm_90a");
}

Test(embedding, a_cubin_lacks_the_librarys_unused_constants_and_keeps_the_users) {
    write_kernel(
        "#include <cuda/std/chrono>\n__device__ int counter;\n"
        "__global__ void k(long *x) { *x = cuda::std::chrono::hours(*x).count() + counter++; }",
        NULL);
    succeeds(klgen("--arch 90 k.cu"));
    SAME(shell("tr -d '\" \n' <k.kl.c | grep -q Thursday").status, 1);
    CONTAINS(shell("grep -A9999 kl_image_0 k.kl.c | tr -d '\" \n'").output, "counter");
    succeeds(shell("CUDACXX=/no/nvcc \"$KLGEN\" --arch 90 k.cu"));
    succeeds(shell("tr -d '\" \n' <k.kl.c | grep -q Thursday"));
}
