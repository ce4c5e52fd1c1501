/* kl_kernel_prepare_many. */
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "fixture.h"

SUITE(prepare_many);

Test(prepare_many, leaves_nothing_for_a_launch_to_do) {
    write_file("fill.wisdom", FILL_HEADER RECORD("64, 2", "1000", 1) RECORD("64, 4", "100000", 1)
                                  RECORD("64, 3", "9", 1) /* does not compile */);
    CUcontext own = fake_new_context(0);
    fake_make_current(own);
    kl_preparation all[] = {{kl_handle_fill(), KL_NO_ARGS},
                            {kl_handle_baked(), KL_ARGS(5, 0LL, (int *)NULL)},
                            {kl_handle_baked(), KL_ARGS(6, 0LL, (int *)NULL)}};
    OK(kl_kernel_prepare_many(NULL, all, 3));
    SAME(fake.loads, 5);
    SAME(fake.launches, 0);
    OK(kl_launch_fill(NULL, 1001, NULL));
    OK(kl_launch_fill(NULL, 99999, NULL));
    OK(kl_launch_baked(NULL, 6, 0, NULL));
    cr_assert(LAST.context == own);
    SAME(fake.loads, 5);
}

Test(prepare_many, follows_the_policy) {
    write_file("fill.wisdom", FILL_HEADER RECORD("64, 2", "1000", 1));
    const kl_policy *policy = POLICY(.device = 1, .config = "ITEMS=4");
    OK(kl_kernel_prepare_many(policy, &(kl_preparation){kl_handle_fill(), KL_NO_ARGS}, 1));
    OK(kl_launch_fill_with(policy, 1000, NULL));
    SAME(fake.loads, 1);
}

Test(prepare_many, returns_the_first_failure_and_prepares_the_rest) {
    kl_preparation all[] = {{kl_handle_baked(), KL_NO_ARGS},
                            {NULL, KL_NO_ARGS},
                            {kl_handle_fill(), KL_ARGS(10, (int *)NULL)}};
    FAILS(kl_kernel_prepare_many(NULL, all, 3), KL_ERROR_ARGUMENT, "baked: this kernel bakes");
    SAME(fake.loads, 1);
    FAILS(kl_kernel_prepare_many(NULL, NULL, 1), KL_ERROR_ARGUMENT, "NULL");
    OK(kl_kernel_prepare_many(NULL, NULL, 0));
}

/* Lets neither kernel go on until both are being prepared. */
static const char *meet(const char *name, void *user) {
    static _Thread_local bool has_come;
    atomic_int *present = user;
    (void)name;
    *present += !has_come;
    has_come = true;
    for (int waited = 0; *present < 2 && waited < 20000; waited++)
        usleep(1000);
    return "";
}

Test(prepare_many, works_on_several_at_once) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) < 2)
        return;
    atomic_int present = 0;
    kl_preparation all[] = {{kl_handle_fill(), KL_NO_ARGS}, {kl_handle_lookup(), KL_NO_ARGS}};
    OK(kl_kernel_prepare_many(
        POLICY(.headers = KL_STRINGS("meet.h"), .source_callback = meet, .source_user = &present),
        all, 2));
    SAME(present, 2);
}
