/* kltune import, on files as other scripts and older versions of Kernel Tuner leave them. */
#include <unistd.h>

#include "support.h"

TestSuite(import, .init = enter_scratch, .fini = leave_scratch);

#define HEAD(size, objective)                                                                      \
    "{\n\"device_name\": \"A100\",\n\"kernel_name\": \"k\",\n\"problem_size\": " size              \
    ",\n\"tune_params_keys\": [\n\"x\"\n],\n\"tune_params\": {\"x\": [1]},\n\"objective\": "       \
    "[\"" objective "\"],\n\"cache\": {"
#define ENTRY(x, rest) "\n\"" #x "\": {\"x\": " #x ", \"times\": [1], \"time\": " rest "}"
/* clang-format off */
#define ENTRIES                                                                                    \
    ENTRY(1, "3.0, \"energy\": 5, \"note\": \"}\\\" NaN\"") ","                                    \
    ENTRY(2, "\"RuntimeFailedConfig\"") ","                                                        \
    ENTRY(3, "0.1, \"energy\": 1, \"__error__\": \"RuntimeFailedConfig\"") ","                     \
    ENTRY(4, "NaN, \"energy\": -Infinity") ","                                                     \
    ENTRY(5, "1e20") ","                                                                           \
    ENTRY(6, "2.0, \"energy\": 9")
/* clang-format on */
#define CACHE HEAD("[64, 32]", "time") ENTRIES "}\n}"
#define RESULT(x, verdict, correctness, time)                                                      \
    "{\"configuration\": {\"x\": " #x "}, \"invalidity\": \"" verdict                              \
    "\", \"correctness\": " #correctness                                                           \
    ", \"measurements\": [{\"name\": \"time\", \"unit\": \"s\", \"value\": " #time "}]}"

static outcome import(const char *text, const char *flags) {
    write_file("my results", text);
    return shell(text_of("\"$KLTUNE\" import 'my results' %s", flags));
}

static const char *imported(const char *text, const char *flags) {
    outcome ran = import(text, flags);
    cr_assert_eq(ran.status, 0, "%s", ran.output);
    return read_file("k.wisdom");
}

static void refused(const char *text, const char *flags, int status, const char *words) {
    outcome ran = import(text, flags);
    CONTAINS(ran.output, words);
    SAME(ran.status, status);
    cr_assert(access("k.wisdom", F_OK) != 0);
}

Test(import, takes_the_best_that_did_not_fail) {
    const char *wisdom = imported(CACHE, "--cc 8.0");
    CONTAINS(wisdom, "{\"config\": [6], \"problem_size\": [64, 32");
    CONTAINS(wisdom, "\"device_name\": \"A100\", \"compute_capability\": 80");
}

Test(import, reads_gzip_a_bom_and_crlf) {
    write_file("saved", "\xef\xbb\xbf" CACHE);
    SAME(shell("sed 's/$/\\r/' saved | gzip >saved.gz && \"$KLTUNE\" import saved.gz --cc 80")
             .status,
         0);
    CONTAINS(read_file("k.wisdom"), "\"config\": [6]");
    outcome cut = shell("head -c 100 saved.gz >cut.gz && \"$KLTUNE\" import cut.gz --cc 80");
    CONTAINS(cut.output, "unexpected end of file");
}

Test(import, reads_a_cache_that_was_cut_anywhere) {
    const char *text = CACHE;
    size_t first = (size_t)(strstr(text, ",\n\"2\"") - text);
    size_t last = strlen(text) - strlen("}\n}");
    for (size_t length = first; length < strlen(text);
         length += length < last ? 1 + (length + 9 < last) * random_below(9) : 1)
        CONTAINS(imported(text_of("%.*s", (int)length, text), "--cc 80 --force"),
                 length < last ? "\"config\": [1]" : "\"config\": [6]");
}

Test(import, another_objective_needs_its_direction) {
    const char *text = HEAD("7", "energy") ENTRIES "}}";
    refused(text, "--cc 80", 1, "tuned for 'energy'; say what is best with --minimize");
    refused(text, "--cc 80 --minimize power", 1, "lacks the measurement");
    CONTAINS(imported(text, "--cc 80 --minimize energy"), "\"config\": [1]");
    CONTAINS(imported(text, "--cc 80 --maximize energy -f"), "\"config\": [6]");
}

Test(import, t4_asks_for_what_it_does_not_tell) {
    const char *text = "{\"results\": [" RESULT(1, "correctness", 1, 0.1) "," RESULT(
        2, "correct", 0, 0.1) "," RESULT(3, "correct", 1, 0.5) "]}";
    refused(text, "", 1, "give --capture or --key");
    refused(text, "--key k", 1, "give --capture or --size");
    refused(text, "--key k --size 8x2", 1, "give --device");
    refused(text, "--key k --size 8x2 --device A", 1, "give --cc");
    const char *wisdom = imported(text, "--key k --size 8x2 --device A --cc 90");
    CONTAINS(wisdom, "\"config\": [3]");
    CONTAINS(wisdom, "\"time\": 500.0");
}

Test(import, keeps_other_wisdom) {
    imported(CACHE, "--cc 80");
    const char *both = imported(CACHE, "--cc 80 --size 9");
    SAME(occurrences(both, "\"config\""), 2);
    CONTAINS(import(CACHE, "--cc 80").output, "k.wisdom:2 is wisdom for this device and size");
    cr_assert_str_eq(read_file("k.wisdom"), both);
    SAME(occurrences(imported(CACHE, "--cc 80 --force"), "\"config\""), 2);
}

Test(import, bad_input_is_explained) {
    refused("", "", 1, "is empty");
    refused("{\n  oops}", "", 1, "my results:2:6: not JSON");
    refused("[]", "", 1, "neither a cache file");
    refused(HEAD("1", "time"), "", 1, "none of its 0 configurations");
    refused(HEAD("\"callable\"", "time") ENTRIES, "--cc 80", 1, "does not tell the problem size");
    refused(CACHE, "--size 4xx4", 2, "--size takes");
    refused(CACHE, "--cc new", 2, "--cc takes");
}
