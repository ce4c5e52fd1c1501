#include <sys/wait.h>
#include <unistd.h>

#include "criterion/criterion.h"

static test_case *tests;

void add_test_case(test_case *test) {
    test->next = tests;
    tests = test;
}

int main(void) {
    int passed = 0;
    int failed = 0;
    for (const test_case *test = tests; test; test = test->next) {
        if (fork() == 0) {
            test->init();
            test->run();
            test->fini();
            return 0;
        }
        int status = -1;
        if (wait(&status) > 0 && status == 0) {
            passed++;
        } else if (WIFEXITED(status) && WEXITSTATUS(status) == SKIPPED) {
            fprintf(stderr, "\n[SKIP] %s\n", test->name);
        } else {
            fprintf(stderr, "\n[FAIL] %s\n", test->name);
            failed++;
        }
    }
    printf("%d passed, %d failed\n", passed, failed);
    return failed || !passed;
}
