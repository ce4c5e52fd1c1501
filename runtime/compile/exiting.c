#include "compile/exiting.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_bool has_ended;
static atomic_size_t threads_inside, threads_ending, libraries;
static _Thread_local bool is_inside;
static pthread_key_t ending_key;
static bool has_key;

/* The program's own exit handlers and destructors may wait for the thread that waits here. */
static void wait_briefly_for_none(const atomic_size_t *count) {
    for (int milliseconds = 0; *count && milliseconds < 500; milliseconds += 2)
        usleep(2000);
}

/* A signal's handler may call exit() in the very thread that compiles. */
static void end(void) {
    has_ended = true;
    while (threads_inside > is_inside)
        usleep(1000);
    wait_briefly_for_none(&threads_ending);
}

/* NVRTC frees a thread's record as the thread ends, and all records at exit, so the two must take
 * turns. This runs before NVRTC's destructor of the thread, and asks to run again after it. */
static void end_thread(void *round) {
    if (round == &ending_key) {
        threads_ending++;
        if (!has_ended && pthread_setspecific(ending_key, &threads_ending) == 0)
            return;
    }
    threads_ending--;
    if (round == &ending_key && has_ended)
        wait_briefly_for_none(&libraries);
}

static void forget_other_threads(void) {
    threads_inside = is_inside;
    threads_ending = 0;
}

__attribute__((constructor)) static void watch_threads(void) {
    pthread_atfork(NULL, NULL, forget_other_threads);
    has_key = pthread_key_create(&ending_key, end_thread) == 0;
}

static void forget_library(void) {
    libraries--;
}

void kli_before_loading_nvrtc(void) {
    libraries += atexit(forget_library) == 0;
}

bool kli_nvrtc_has_ended(void) {
    return has_ended;
}

kl_status kli_enter_nvrtc(void) {
    is_inside = true;
    threads_inside++;
    if (!has_ended)
        return KL_OK;
    threads_inside--;
    is_inside = false;
    return KLI_FAIL(KL_ERROR_NO_COMPILER, "the program is exiting, and NVRTC has shut down; "
                                          "prepare or embed a kernel that is launched this late");
}

/* Any compile may register more of NVRTC's destructors, and the last handler runs first. Nothing
 * can run before those of the first compile, and to wait for it after them could hang. */
void kli_leave_nvrtc(void) {
    atexit(end);
    if (has_key && !pthread_getspecific(ending_key))
        pthread_setspecific(ending_key, &ending_key);
    threads_inside--;
    is_inside = false;
}
