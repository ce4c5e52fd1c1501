/* Compiles that meet the end of the process, and so the end of its NVRTC. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"

SUITE(exiting);

enum {
    ASKED_FOR = 7,
    FAILED = 8
};

static kl_status compile_one(void) {
    kl_preparation one = {0};
    kl_status status = kl_kernel_create(
        &(kl_spec){.name = "k",
                   .sources = KL_LIST(kl_source, {"k.cu", "__global__ void k(int *x) { *x = 1; }"}),
                   .grid_size = {"1"},
                   .block_size = {"1"}},
        &one.kernel);
    if (status == KL_OK)
        status = kl_kernel_prepare_many(NULL, &one, 1);
    kl_kernel_destroy(one.kernel);
    return status;
}

static void ends_as_asked(void (*program)(void)) {
    OK(kl_configure_cache("off"));
    pid_t child = fork();
    if (!child) {
        alarm(60);
        program();
        exit(ASKED_FOR);
    }
    int status;
    cr_assert(child > 0 && waitpid(child, &status, 0) == child);
    SAME(status, ASKED_FOR << 8);
}

static void must_compile(void) {
    if (compile_one() != KL_OK)
        _exit(FAILED);
}

static void compile_now_and_at_exit(void) {
    atexit(must_compile);
    must_compile();
}

Test(exiting, an_exit_handler_may_compile) {
    ends_as_asked(compile_now_and_at_exit);
}

static void must_be_refused(void) {
    if (compile_one() != KL_ERROR_NO_COMPILER || !strstr(kl_last_error(), "program is exiting"))
        _exit(FAILED);
}

static void ignore(int signal) {
    (void)signal;
}

static void compile_at_exit_with_no_children(void) {
    signal(SIGCHLD, ignore);
    atexit(must_be_refused);
    must_compile();
}

Test(exiting, it_is_told_why_if_no_other_process_may_compile) {
    ends_as_asked(compile_at_exit_with_no_children);
}

static void *compile_until_refused(void *unused) {
    while (compile_one() == KL_OK)
        continue;
    return unused;
}

static pthread_t other;
static useconds_t delay;

static void start_other(void *(*run)(void *unused)) {
    if (pthread_create(&other, NULL, run, NULL))
        _exit(FAILED);
}

static void join_other(void) {
    pthread_join(other, NULL);
}

static void exit_beside_a_compile(void) {
    signal(SIGCHLD, ignore);
    /* LeakSanitizer misjudges a thread that is just ending. */
    atexit(join_other);
    must_compile();
    start_other(compile_until_refused);
    usleep(delay);
}

Test(exiting, another_thread_may_be_compiling) {
    for (int round = 0; round < 12; round++) {
        delay = (useconds_t)random_below(50000);
        ends_as_asked(exit_beside_a_compile);
    }
}

/* This key stands for NVRTC's, whose destructor must not run while NVRTC shuts down. */
static pthread_key_t record_key;
static atomic_bool has_launched, may_end, is_freeing, has_freed;

static void free_record(void *unused) {
    (void)unused;
    is_freeing = true;
    usleep(20000);
    has_freed = true;
}

static void await(const atomic_bool *flag) {
    while (!*flag)
        usleep(100);
}

static void *launch_and_end(void *unused) {
    if (kl_launch_fill(NULL, 80, NULL) != KL_OK || pthread_key_create(&record_key, free_record) ||
        pthread_setspecific(record_key, &record_key))
        _exit(FAILED);
    has_launched = true;
    await(&may_end);
    return unused;
}

static void must_have_freed(void) {
    if (!has_freed)
        _exit(FAILED);
    join_other();
}

static void exit_as_a_thread_ends(void) {
    atexit(must_have_freed);
    may_end = true;
    start_other(launch_and_end);
    await(&is_freeing);
}

Test(exiting, nvrtc_shuts_down_after_a_thread_that_is_ending) {
    ends_as_asked(exit_as_a_thread_ends);
}

static void must_be_held(void) {
    may_end = true;
    usleep(20000);
    if (is_freeing)
        _exit(FAILED);
    join_other();
}

static pthread_t earlier;
static atomic_bool has_prepared, is_exiting;

static void *compile_and_end_at_exit(void *unused) {
    if (kl_prepare_lookup(0, NULL) != KL_OK)
        _exit(FAILED);
    has_prepared = true;
    await(&is_exiting);
    return unused;
}

static void join_earlier(void) {
    is_exiting = true;
    pthread_join(earlier, NULL);
}

/* The wait for one thread must not shorten that of the next. */
static void end_threads_at_exit(void) {
    must_compile();
    atexit(must_be_held);
    atexit(join_earlier);
    start_other(compile_and_end_at_exit);
    earlier = other;
    await(&has_prepared);
    start_other(launch_and_end);
    await(&has_launched);
}

Test(exiting, a_thread_waits_to_end_while_nvrtc_shuts_down_but_can_be_joined) {
    ends_as_asked(end_threads_at_exit);
}

Test(exiting, a_launch_says_that_the_driver_has_shut_down) {
    OK(compile_one());
    fake.has_shut_down = true;
    FAILS(compile_one(), KL_ERROR_DRIVER, "the program is exiting, and the driver has shut down");
}
