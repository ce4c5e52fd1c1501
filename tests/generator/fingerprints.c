/* What ties a record to its code, and the commands that go by it. */
#include "fixture.h"

SUITE(fingerprints);

#define SOURCE                                                                                     \
    "__device__ float twice(float x) { return 2 * x; }\n"                                          \
    "template <class T> __global__ void k(int n, T *x) { x[n] = twice(ITEMS) + BIAS; }\n"
#define SPEC                                                                                       \
    "kernels:\n  k:\n    template: {T: float}\n    tune: {threads: [32, 64], ITEMS: [1, 2]}\n"     \
    "    defines: {BIAS: 1}\n    options: [--fmad=true]\n    problem_size: n\n"                    \
    "    block_size: threads\n    grid_divisor: threads * ITEMS\n"

/* Wisdom holds this value, so it must never change. */
#define FINGERPRINT "1f66a0c549c78d07a42eb8092296bd60"

static const char *listed(const char *key, const char *options) {
    const char *all = succeeds(klgen(text_of("list --json k.yaml %s", options)));
    const char *value = strstr(all, text_of("\"%s\": \"", key)) + strlen(key) + strlen("\"\": \"");
    return text_of("%.*s", (int)strcspn(value, "\""), value);
}

static const char *fingerprint_after(const char *edit) {
    write_kernel(SOURCE, SPEC);
    succeeds(
        shell(text_of("cat k.* >before && sed -i '%s' k.* && ! cat k.* | cmp -s - before", edit)));
    return listed("fingerprint", "");
}

Test(fingerprints, comments_other_kernels_and_a_wider_space_do_not_count) {
    static const char *const edits[] = {
        "s|return 2|/* why */ return\\n  2|",
        "s|$|\\r|",
        "s|^template <|__global__ void other(int *y) { *y = 1; }\\n&|",
        "s|\\[32, 64\\]|[16, 32, 64, 128]|",
        "s|ITEMS: \\[1, 2\\]|ITEMS: [1, 2, 4]|",
        "s|threads \\* ITEMS|tile\\n    set: {tile: threads*ITEMS}|",
        "s|problem_size: n|&\\n    restrictions: [threads <= 64]\\n    buffers: {x: n + 1}|",
    };
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++)
        cr_assert_str_eq(fingerprint_after(edits[i]), FINGERPRINT, "after %s it is %s", edits[i],
                         listed("fingerprint", ""));
}

Test(fingerprints, all_that_decides_a_result_counts) {
    static const char *const edits[] = {
        "s|2 \\* x|3 * x|",
        "s|BIAS: 1|BIAS: 2|",
        "s|T: float|T: double|",
        "s|fmad=true|fmad=false|",
        "s|threads \\* ITEMS|threads|",
        "s|size: threads|size: 2 * threads|",
        "s|size: n|size: n + 1|",
        "s|size: n|&\\n    shared_memory: 8|",
    };
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++)
        cr_assert_str_neq(fingerprint_after(edits[i]), FINGERPRINT, "%s", edits[i]);
    write_kernel(SOURCE, SPEC);
    cr_assert_str_neq(listed("fingerprint", "-DMORE=1"), FINGERPRINT);
}

#define HEADER "{\"version\": \"1.0\", \"key\": \"k\", \"tunable_parameters\": [\"threads\"]}\n"
#define WITH(more, time) "{\"config\": [64], \"problem_size\": [9], \"time\": " #time more "}\n"
#define CURRENT ", \"fingerprint\": \"" FINGERPRINT "\""
#define CONDITIONAL "#if " WITH(CURRENT ", \"requires\": \"n % 2 == 0\"", 1)
#define OF_ALL_KINDS                                                                               \
    HEADER WITH(CURRENT, 5) CONDITIONAL WITH(", \"fingerprint\": \"abc\"", 2)                      \
        WITH(CURRENT ", \"verified\": false", 3) WITH("", 4)

Test(fingerprints, check_lists_each_record_that_is_not_proven) {
    write_kernel(SOURCE, SPEC);
    write_file("k.wisdom", OF_ALL_KINDS);
    const char *output = succeeds(klgen("check k.yaml --wisdom ."));
    CONTAINS(output, "k.wisdom:4:1: warning: stale record");
    CONTAINS(output, "k.wisdom:5:1: warning: unverified record");
    CONTAINS(output, "k.wisdom:6:1: warning: record without a fingerprint");
    SAME(occurrences(output, "warning"), 3);
}

Test(fingerprints, only_a_spec_makes_merge_and_prune_drop_other_code) {
    write_kernel(SOURCE, SPEC);
    write_file("k.wisdom", OF_ALL_KINDS);
    const char *kltune = "PATH=\"$(dirname \"$KLGEN\"):$PATH\" \"$KLTUNE\" wisdom";
    CONTAINS(succeeds(shell(text_of("%s merge k.wisdom -o all", kltune))), "4 records; 1 dropped");
    LACKS(read_file("all"), "verified");
    CONTAINS(read_file("all"), "abc");
    succeeds(shell(text_of("%s merge k.wisdom -o merged --spec k.yaml", kltune)));
    CONTAINS(succeeds(shell(text_of("%s prune --spec k.yaml --apply", kltune))),
             "2 ms: of other code");
    CONTAINS(read_file("k.wisdom"), HEADER WITH(CURRENT, 5) "#if {\"requires\": \"n % 2 == 0\"");
    SAME(occurrences(read_file("k.wisdom"), "\"config\""), 2);
    LACKS(read_file("merged"), "abc");
    SAME(occurrences(read_file("merged"), "\n#if {"), 1);
}

Test(fingerprints, prune_keeps_the_records_of_a_build_whose_flags_it_was_not_given) {
    write_kernel(SOURCE, SPEC);
    const char *built = listed("fingerprint", "--option --use_fast_math");
    write_file("k.wisdom", text_of(HEADER WITH(", \"fingerprint\": \"abc\"", 1) WITH(
                                       ", \"source_hash\": \"%s\", \"fingerprint\": \"%s\"", 2),
                                   listed("source_hash", ""), built));
    const char *prune =
        "PATH=\"$(dirname \"$KLGEN\"):$PATH\" \"$KLTUNE\" wisdom prune --spec k.yaml --apply";
    const char *output = succeeds(shell(prune));
    CONTAINS(output, "keeping 1 record of this source");
    CONTAINS(output, "dropped 1 of 2");
    CONTAINS(read_file("k.wisdom"), built);
    CONTAINS(succeeds(shell(text_of("%s --only-build", prune))), "dropped 0 of 1");
    LACKS(succeeds(shell(text_of("%s --option --use_fast_math", prune))), "keeping");
}

Test(fingerprints, two_builds_may_share_a_file) {
    static const char record[] = WITH(", \"source_hash\": \"%s\", \"fingerprint\": \"%s\"", 2);
    write_kernel(SOURCE, SPEC);
    const char *source = listed("source_hash", "");
    const char *own = listed("fingerprint", "");
    const char *other = listed("fingerprint", "--option --use_fast_math");
    write_file("k.wisdom", text_of(HEADER "%s%s", text_of(record, source, own),
                                   text_of(record, source, other)));
    const char *kltune = "PATH=\"$(dirname \"$KLGEN\"):$PATH\" \"$KLTUNE\" wisdom";
    succeeds(shell(text_of("%s merge k.wisdom -o merged --spec k.yaml", kltune)));
    CONTAINS(read_file("merged"), other);
    const char *output = succeeds(shell(text_of("%s prune --spec k.yaml --apply", kltune)));
    CONTAINS(output, "if none does, add --only-build");
    CONTAINS(read_file("k.wisdom"), other);
    SAME(shell(text_of("%s prune --only-build --apply", kltune)).status, 2);
    succeeds(shell(text_of("%s prune --spec k.yaml --only-build --apply", kltune)));
    CONTAINS(read_file("k.wisdom"), own);
    LACKS(read_file("k.wisdom"), other);
}

Test(fingerprints, a_key_is_computed_only_when_the_spec_says_so) {
    write_kernel(SOURCE, SPEC "    tuning_key: {expression: \"'sum@' + T\"}\n");
    cr_assert_str_eq(listed("key", ""), "sum@float");
    write_kernel(SOURCE, SPEC "    tuning_key: \"'sum@' + T\"\n");
    cr_assert_str_eq(listed("key", ""), "'sum@' + T");
}

Test(fingerprints, the_examples_wisdom_of_the_first_release_is_exact) {
    static const char *const calls[][2] = {{"convolution", "convolution --size 4096x4096"},
                                           {"matmul", "matmul --size 2100x2000"},
                                           {"stencil", "stencil_f32 --size 256x256x128"}};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        CONTAINS(
            succeeds(shell(text_of(
                "cd \"$TESTS/../examples/%s\" && \"$KLGEN\" explain *.yaml --kernel %s --cc 90 "
                "--device 'NVIDIA H100 80GB HBM3' --wisdom wisdom --json",
                calls[i][0], calls[i][1]))),
            "\"exact\"");
}
