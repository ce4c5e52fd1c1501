#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fake_cuda.h"
#include "faulty.kl.h"
#include "support.h"

TestSuite(forks, .init = enter_scratch, .fini = leave_scratch);

static atomic_bool is_over;

/* Takes the locks of the settings, the log, the kernel and the threads. */
static bool work(void) {
    static _Thread_local int memory[64];
    return kl_configure_gpu_name("Fake GPU") == KL_OK &&
           kl_set_faulty_bias(NULL, memory, 1) == KL_OK &&
           kl_launch_faulty(NULL, 64, memory) == KL_OK;
}

static void *keep_working(void *has_failed) {
    while (!is_over)
        if (!work())
            return has_failed;
    return NULL;
}

static void fork_beside_threads(kl_location location) {
    kl_configure_log(KL_LOG_OFF);
    kl_configure_location(location);
    cr_assert(work(), "%s", kl_last_error());
    pthread_t threads[3];
    for (size_t i = 0; i < 3; i++)
        SAME(pthread_create(&threads[i], NULL, keep_working, &is_over), 0);
    for (int round = 0; round < 40; round++) {
        int status;
        pid_t child = fork();
        if (child == 0) {
            alarm(60);
            _exit(!work());
        }
        cr_assert(waitpid(child, &status, 0) == child && status == 0, "the wait status is %#x",
                  status);
    }
    is_over = true;
    for (size_t i = 0; i < 3; i++) {
        void *has_failed;
        cr_assert(pthread_join(threads[i], &has_failed) == 0 && !has_failed);
    }
}

Test(forks, a_child_finds_no_lock_held) {
    fork_beside_threads(KL_LOCATION_DEVICE);
}

Test(forks, a_child_launches_on_the_host) {
    fork_beside_threads(KL_LOCATION_HOST);
}
