/* What the tests share. Criterion runs each test in a process of its own. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <criterion/criterion.h>
#include <kl/kl.h>
#include <string.h>

#define OK(call)                                                                                   \
    do {                                                                                           \
        kl_status status_ = (call);                                                                \
        cr_assert_eq(status_, KL_OK, "%s gave %d: %s", #call, status_, kl_last_error());           \
    } while (0)

#define FAILS(call, expected, words)                                                               \
    do {                                                                                           \
        kl_status status_ = (call);                                                                \
        cr_assert_eq(status_, expected, "%s gave %d: %s", #call, status_, kl_last_error());        \
        CONTAINS(kl_last_error(), words);                                                          \
    } while (0)

#define SEARCH(text, words, is_wanted, complaint)                                                  \
    do {                                                                                           \
        const char *text_ = (text), *words_ = (words);                                             \
        cr_assert((strstr(text_, words_) != NULL) == (is_wanted), "'%s' " complaint ":\n%s",       \
                  words_, text_);                                                                  \
    } while (0)
#define CONTAINS(text, words) SEARCH(text, words, 1, "is not in")
#define LACKS(text, words) SEARCH(text, words, 0, "is in")
#define SAME(actual, expected)                                                                     \
    do {                                                                                           \
        long long actual_ = (long long)(actual), expected_ = (long long)(expected);                \
        cr_assert(actual_ == expected_, "%s is %lld, not %lld", #actual, actual_, expected_);      \
    } while (0)

#define POLICY(...) (&(kl_policy){.size = sizeof(kl_policy), __VA_ARGS__})

/* Moves to an empty folder, with a space in its name, that also holds the cache; and records the
 * log. */
void enter_scratch(void);
void enter_scratch_with_background(void);
void leave_scratch(void);
size_t cache_entries(void);

/* Runs its statement until the condition holds, which must be within a minute. */
#define UNTIL(condition)                                                                           \
    for (int round_ = 0; !(condition) && keep_waiting(round_, #condition); round_++)
bool keep_waiting(int round, const char *condition);

/* The strings below last until the test ends. */
__attribute__((format(printf, 1, 2))) const char *text_of(const char *format, ...);
const char *read_file(const char *path);
void write_file(const char *path, const char *text); /* makes folders too */

const char *logged(void);
size_t occurrences(const char *text, const char *words);

typedef struct outcome {
    int status;
    const char *output; /* both streams */
} outcome;

outcome shell(const char *command);

/* Seeded, so that a failure repeats. */
uint64_t random_below(uint64_t bound);

/* Wisdom for the kernel `fill`. Each record is "threads, ITEMS", a size and a time. */
#define FILL_HEADER                                                                                \
    "{\"version\": \"1.0\", \"objective\": \"time\", \"key\": \"fill\", \"tunable_parameters\": "  \
    "[\"threads\", \"ITEMS\"]}\n"
#define RECORD_ON(device, capability, config, size, time)                                          \
    "{\"config\": [" config "], \"problem_size\": [" size "], \"time\": " #time                    \
    ", \"environment\": {\"device_name\": \"" device "\", \"compute_capability\": " #capability    \
    "}}\n"
#define RECORD(config, size, time) RECORD_ON("Fake GPU", 90, config, size, time)

/* A variant of the kernel `ahead_wrapped`, with blocks of 64 threads, that is not embedded. */
#define VARIANT_WISDOM(device) VARIANT_WISDOM_OF("\"device_name\": \"" device "\"")
#define VARIANT_WISDOM_OF(environment)                                                             \
    "{\"version\": \"1.0\", \"key\": \"ahead_wrapped\", \"tunable_parameters\": []}\n"             \
    "#if {\"requires\": \"n == 512\", \"tunable_parameters\": [\"kl_bake\", \"kl_block_x\"], "     \
    "\"config\": [1, 64], \"problem_size\": [512], \"time\": 1, "                                  \
    "\"environment\": {" environment "}}\n"

#endif
