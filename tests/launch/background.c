/* What is compiled in the background, and when it is loaded. */
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ahead.kl.h"
#include "fixture.h"

static void enter(void) {
    enter_scratch_with_background();
    write_file("ahead_wrapped.wisdom", VARIANT_WISDOM("Fake GPU"));
}

TestSuite(background, .init = enter, .fini = leave_scratch);

static bool runs_variant(kl_stream stream) {
    OK(kl_launch_ahead_wrapped(stream, 512, NULL));
    return LAST.config.blockDimX == 64;
}

static void stays_as_written(kl_stream stream) {
    UNTIL(cache_entries()) cr_assert(!runs_variant(stream));
    int loads = fake.loads;
    for (int i = 0; i < 50; i++, usleep(2000))
        cr_assert(!runs_variant(stream));
    SAME(fake.loads, loads);
}

Test(background, the_kernel_as_written_runs_until_its_variant_is_there) {
    cr_assert(!runs_variant(NULL));
    UNTIL(runs_variant(NULL)) continue;
    SAME(compiles(), 1);
    SAME(cache_entries(), 1);
}

/* It would need the loader, which the program may hold, and it crashes if any thread exits. */
Test(background, nvrtc_is_never_loaded_for_it) {
    UNTIL(runs_variant(NULL)) continue;
    SAME(compiles(), 1);
    cr_assert_neq(shell(text_of("grep libnvrtc /proc/%d/maps", getpid())).status, 0);
}

Test(background, the_program_may_change_its_environment) {
    cr_assert(!runs_variant(NULL));
    UNTIL(cache_entries())
    for (int i = 0; i < 200; i++) {
        static int count;
        setenv(text_of("NEW_%d", count++ % 5000), "1", 1);
    }
    UNTIL(runs_variant(NULL)) continue;
}

Test(background, it_needs_no_cache) {
    OK(kl_configure_cache("off"));
    cr_assert(!runs_variant(NULL));
    UNTIL(runs_variant(NULL)) continue;
}

Test(background, nothing_is_loaded_while_any_stream_has_work) {
    fake.has_busy_stream = true;
    stays_as_written(NULL);
    fake.has_busy_stream = false;
    UNTIL(runs_variant(NULL)) continue;
}

Test(background, an_idle_moment_at_another_kernels_launch_serves) {
    cr_assert(!runs_variant(NULL));
    OK(kl_launch_ahead_fill(NULL, 1024, NULL));
    int loads = fake.loads;
    UNTIL(fake.loads > loads) OK(kl_launch_ahead_fill(NULL, 1024, NULL));
    fake.has_busy_stream = true;
    cr_assert(runs_variant(NULL));
    SAME(fake.loads, loads + 1);
}

Test(background, a_graph_capture_on_another_stream_survives) {
    cr_assert(!runs_variant(NULL));
    CUstream capturing = fake_new_stream(fake_current_context());
    fake_begin_capture(capturing);
    stays_as_written(fake_new_stream(fake_current_context()));
    stays_as_written(capturing);
    cr_assert(!capturing->capture_broken);
}

Test(background, preparing_waits_for_the_variant) {
    fake.has_busy_stream = true;
    cr_assert(!runs_variant(NULL));
    OK(kl_prepare_ahead_wrapped(512, NULL));
    cr_assert(runs_variant(NULL));
    SAME(compiles(), 1);
}

Test(background, what_may_give_other_bits_is_waited_for) {
    write_file("ahead_wrapped.wisdom", VARIANT_WISDOM("Another GPU"));
    cr_assert(runs_variant(NULL));
    write_file("fill.wisdom", FILL_HEADER RECORD("512, 2", "1024", 0.5));
    OK(kl_launch_ahead_fill(NULL, 1024, NULL));
    LAUNCHED(1, 512);
    OK(kl_launch_ahead_wrapped_with(POLICY(.config = "kl_block_x=256"), 512, NULL));
    LAUNCHED(2, 256);
}

static void write_variant_of_nvrtc(int version) {
    write_file("ahead_wrapped.wisdom",
               text_of(VARIANT_WISDOM_OF("\"device_name\": \"Fake GPU\", \"nvrtc_version\": %d"),
                       version));
}

Test(background, a_variant_serves_under_the_nvrtc_that_proved_it) {
    write_variant_of_nvrtc(CUDA_VERSION);
    UNTIL(runs_variant(NULL)) continue;
}

Test(background, a_variant_that_another_nvrtc_proved_is_not_compiled) {
    write_variant_of_nvrtc(11080);
    UNTIL(strstr(logged(), "warning: ahead_wrapped: falling back")) cr_assert(!runs_variant(NULL));
    CONTAINS(logged(), "compared under NVRTC 11.8");
    cr_assert(!runs_variant(NULL));
    SAME(compiles(), 0);
    OK(kl_launch_ahead_wrapped_with(POLICY(.config = "kl_bake=1, kl_block_x=64"), 512, NULL));
    LAUNCHED(8, 64);
    write_variant_of_nvrtc(11070);
    kl_wisdom_reload();
    OK(kl_prepare_ahead_wrapped(512, NULL));
    cr_assert(!runs_variant(NULL));
    write_variant_of_nvrtc(CUDA_VERSION);
    kl_wisdom_reload();
    UNTIL(runs_variant(NULL)) continue;
}

Test(background, it_can_be_turned_off) {
    setenv("KERNEL_LAUNCHER_BACKGROUND", "0", 1);
    cr_assert(runs_variant(NULL));
}

static bool starts_with_variant_beside(const char *library) {
    /* AddressSanitizer would refuse to come after a preloaded library. */
    outcome run =
        shell(text_of("cp '" PLUGIN "' %s && ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 "
                      "KERNEL_LAUNCHER_CACHE=off LD_PRELOAD=./%s '" FIRST_BLOCK "'",
                      library, library));
    cr_assert(run.status == 0, "%s", run.output);
    return strstr(run.output, "block 64") != NULL;
}

Test(background, it_is_off_under_a_tool_that_follows_children) {
    cr_assert(starts_with_variant_beside("libTreeLauncherTargetInjection.so"));
    cr_assert(!starts_with_variant_beside("libanother.so"));
}

Test(background, the_first_compile_starts_those_of_the_other_kernels) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) < 2)
        cr_skip_test("there is one core");
    write_file("fill.wisdom", FILL_HEADER RECORD("64, 8", "80", 1));
    OK(kl_prepare_lookup(0, NULL));
    SAME(fake.loads, 1);
    kl_configure_strict(true);
    UNTIL(kl_launch_fill(NULL, 80, NULL) == KL_OK) CONTAINS(kl_last_error(), "forbids compiling");
    LAUNCHED(1, 64);
    SAME(fake.loads, 2);
}

static void succeeds(pid_t child) {
    int status;
    cr_assert(child > 0 && waitpid(child, &status, 0) == child);
    SAME(status, 0);
}

static void *launch_and_exit(void *microseconds) {
    kl_status status = kl_launch_ahead_wrapped(NULL, 512, NULL);
    usleep(*(useconds_t *)microseconds);
    exit(status != KL_OK);
}

Test(background, any_thread_may_exit_during_a_compile) {
    OK(kl_configure_cache("off"));
    for (int round = 0; round < 12; round++) {
        useconds_t delay = (useconds_t)random_below(150000);
        pthread_t thread;
        pid_t child = fork();
        if (!child && round % 2)
            launch_and_exit(&delay);
        if (!child && pthread_create(&thread, NULL, launch_and_exit, &delay) == 0)
            pthread_join(thread, NULL);
        succeeds(child);
    }
}

/* Neither sanitizer survives a fork while another thread starts. */
#if !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
Test(background, both_sides_of_a_fork_get_the_variant) {
    OK(kl_configure_cache("off"));
    cr_assert(!runs_variant(NULL));
    pid_t child = fork();
    if (!child) {
        alarm(60);
        while (kl_launch_ahead_wrapped(NULL, 512, NULL) == KL_OK && LAST.config.blockDimX != 64)
            usleep(1000);
        _exit(LAST.config.blockDimX != 64);
    }
    UNTIL(runs_variant(NULL)) continue;
    succeeds(child);
}
#endif

Test(background, each_side_of_a_fork_profiles_its_own_launches) {
    OK(kl_configure_profile("profiles"));
    OK(kl_launch_ahead_fill(NULL, 512, NULL));
    pid_t child = fork();
    for (int i = 0; !child && i < 3; i++)
        kl_launch_ahead_fill(NULL, 512, NULL);
    if (!child)
        exit(0);
    succeeds(child);
    CONTAINS(shell("cat profiles/*").output, "\"launches\": 3,");
    OK(kl_configure_profile(NULL));
}

Test(background, a_library_may_go_while_its_kernels_compile) {
    void *plugin = dlopen(PLUGIN, RTLD_NOW);
    cr_assert(plugin, "%s", dlerror());
    kl_status (*launch)(void);
    *(void **)&launch = dlsym(plugin, "plugin_launch");
    OK(launch());
    SAME(dlclose(plugin), 0);
    cr_assert_null(dlopen(PLUGIN, RTLD_NOW | RTLD_NOLOAD));
    kl_configure_strict(true);
    UNTIL(kl_launch_ahead_wrapped(NULL, 512, NULL) == KL_OK) continue;
    SAME(LAST.config.blockDimX, 64);
}

Test(background, a_constructor_under_dlopen_may_launch) {
    setenv("PLUGIN_LAUNCHES", "1", 1);
    cr_assert(dlopen(PLUGIN, RTLD_NOW), "%s", dlerror());
    SAME(fake.launches, 2);
}
