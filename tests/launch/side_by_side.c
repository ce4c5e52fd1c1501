/* Kernels with heavy headers compile in processes of their own. */
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"

SUITE(side_by_side);

#define HEAVY "#include <cuda/std/array>\n"
#define BODY "__global__ void k(int *x) { int unused; *x = VALUE; }"

static double seconds_of_children(void) {
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)usage.ru_utime.tv_sec + 1e-6 * (double)usage.ru_utime.tv_usec;
}

static kl_status prepare_two(const char *text) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) < 2)
        cr_skip_test("there is one core");
    kl_preparation both[2] = {0};
    for (int i = 0; i < 2; i++)
        OK(kl_kernel_create(&(kl_spec){.name = "k",
                                       .sources = KL_LIST(kl_source, {"k.cu", text}),
                                       .options = KL_STRINGS(i ? "-DVALUE=1" : "-DVALUE=2"),
                                       .grid_size = {"1"},
                                       .block_size = {"1"}},
                            &both[i].kernel));
    kl_status status = kl_kernel_prepare_many(NULL, both, 2);
    kl_kernel_destroy(both[0].kernel);
    kl_kernel_destroy(both[1].kernel);
    return status;
}

static void ignore(int signal) {
    (void)signal;
}

Test(side_by_side, another_process_gives_the_same_code_and_warnings) {
    OK(kl_configure_cache("apart"));
    OK(prepare_two(HEAVY BODY));
    double seconds = seconds_of_children();
    cr_assert(seconds > 0);
    SAME(occurrences(logged(), "variable \"unused\" was declared"), 2);

    /* A handler would hear of a child that the program does not know. */
    signal(SIGCHLD, ignore);
    OK(kl_configure_cache("here"));
    OK(prepare_two(HEAVY BODY));
    cr_assert(seconds_of_children() == seconds);
    SAME(compiles(), 4);
    SAME(shell("diff -r apart here").status, 0);
}

Test(side_by_side, an_error_is_the_compilers_own) {
    FAILS(prepare_two(HEAVY "__global__ void k(int *x) { *x = nope; }"), KL_ERROR_COMPILE,
          "k.cu(2): error: identifier \"nope\" is undefined");
}

Test(side_by_side, plain_kernels_stay_in_the_process) {
    OK(prepare_two("#include <cmath>\n" BODY));
    cr_assert(seconds_of_children() == 0);
}

Test(side_by_side, a_program_that_has_forked_gets_no_children_to_wait_for) {
    if (fork() == 0)
        _exit(0);
    cr_assert(wait(NULL) > 0);
    double seconds = seconds_of_children();
    OK(prepare_two(HEAVY BODY));
    cr_assert(seconds_of_children() == seconds);
}
