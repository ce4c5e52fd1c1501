/* Criterion maps its memory where ThreadSanitizer allows none, and so cannot start under it. This
 * is the part of its interface that the launch tests use, for that one build. */
#ifndef TESTS_THREAD_RUNNER_CRITERION_H
#define TESTS_THREAD_RUNNER_CRITERION_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct test_case {
    const char *name;
    void (*init)(void), (*run)(void), (*fini)(void);
    struct test_case *next;
} test_case;

void add_test_case(test_case *test);

#define TestSuite(suite, ...) static const test_case suite##_suite = {__VA_ARGS__}

#define Test(suite, test)                                                                          \
    static void suite##_##test(void);                                                              \
    __attribute__((constructor)) static void add_##suite##_##test(void) {                          \
        static test_case added = {.name = #suite "::" #test, .run = suite##_##test};               \
        added.init = suite##_suite.init;                                                           \
        added.fini = suite##_suite.fini;                                                           \
        add_test_case(&added);                                                                     \
    }                                                                                              \
    static void suite##_##test(void)

#define cr_assert(condition, ...)                                                                  \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition);                \
            fprintf(stderr, " " __VA_ARGS__);                                                      \
            _Exit(1);                                                                              \
        }                                                                                          \
    } while (0)

enum {
    SKIPPED = 77
};
#define cr_skip_test(...) (fprintf(stderr, __VA_ARGS__), _Exit(SKIPPED))

#define cr_assert_null(value, ...) cr_assert(!(value), __VA_ARGS__)
#define cr_assert_eq(a, b, ...) cr_assert((a) == (b), __VA_ARGS__)
#define cr_assert_neq(a, b) cr_assert((a) != (b))
#define cr_assert_gt(a, b) cr_assert((a) > (b))
#define cr_assert_leq(a, b) cr_assert((a) <= (b))
#define cr_assert_str_eq(a, b) cr_assert(strcmp(a, b) == 0)
#define cr_assert_str_empty(text) cr_assert(!*(text))
#define cr_assert_arr_eq(a, b, size) cr_assert(memcmp(a, b, size) == 0)

#endif
