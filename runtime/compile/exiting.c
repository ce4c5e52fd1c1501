#include "compile/exiting.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_bool has_ended;
static atomic_size_t threads_inside;
static _Thread_local bool is_inside;

/* A signal's handler may call exit() in the very thread that compiles. */
static void end(void) {
    has_ended = true;
    while (threads_inside > is_inside)
        usleep(1000);
}

static void forget_other_threads(void) {
    threads_inside = is_inside;
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_other_threads);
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
    threads_inside--;
    is_inside = false;
}
