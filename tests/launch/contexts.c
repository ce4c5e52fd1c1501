#include <pthread.h>

#include "fixture.h"

SUITE(contexts);

Test(contexts, no_gpu_is_an_error_that_says_so) {
    fake.has_no_device = true;
    FAILS(kl_launch_fill(NULL, 10, NULL), KL_ERROR_NO_DEVICE, "fill: no usable GPU");
    void *pointer;
    FAILS(kl_malloc(&pointer, 1), KL_ERROR_NO_DEVICE, "CUDA_ERROR_NO_DEVICE");
}

Test(contexts, the_stream_then_the_device_then_the_current_one) {
    CUcontext current = fake_new_context(1);
    CUcontext other = fake_new_context(0);
    fake_make_current(current);
    OK(kl_launch_fill(NULL, 10, NULL));
    cr_assert_eq(LAST.context, current);
    OK(kl_launch_fill_with(POLICY(.has_device = true), 10, NULL));
    cr_assert(LAST.context->device == 0 && LAST.context != other);
    OK(kl_launch_fill_with(POLICY(.stream = fake_new_stream(other), .device = 1), 10, NULL));
    cr_assert_eq(LAST.context, other);
    cr_assert_eq(fake_current_context(), current);
    SAME(fake.loads, 3);
    SAME(compiles(), 2);
    FAILS(kl_launch_fill_with(POLICY(.device = 2), 10, NULL), KL_ERROR_NO_DEVICE, "no device 2");
}

Test(contexts, a_launch_that_repeats_still_follows_every_change) {
    CUcontext other = fake_new_context(0);
    for (int change = 0; change < 5; change++) {
        for (int i = 0; i < 4; i++)
            OK(kl_launch_fill(NULL, 1000, NULL));
        LAUNCHED(8, 128);
        if (change == 4) {
            int filled[1000];
            OK(kl_launch_fill_with(POLICY(.location = KL_LOCATION_HOST), 1000, filled));
            SAME(filled[999] % 1000000, 999);
            break;
        }
        OK(kl_configure_pins(change == 3 ? "fill: threads=64" : NULL));
        for (int i = 0; change < 3 && i < 4; i++)
            OK(kl_launch_fill(NULL, 1000, NULL));
        OK(kl_launch_fill_with(POLICY(.stream = change == 0 ? fake_new_stream(other) : NULL,
                                      .config = change == 1 ? "ITEMS=2" : NULL),
                               change == 2 ? 100 : 1000, NULL));
        SAME(LAST.config.gridDimX, ((int[]){8, 4, 1, 16})[change]);
        SAME(LAST.context == other, change == 0);
        OK(kl_configure_pins(NULL));
    }
}

Test(contexts, a_reset_loads_again) {
    for (int i = 0; i < 4; i++)
        OK(kl_launch_fill(NULL, 10, NULL));
    fake_reset_device(0);
    OK(kl_launch_fill(NULL, 10, NULL));
    SAME(fake.loads, 2);
    SAME(fake.unloads, 0);
}

Test(contexts, a_first_launch_keeps_a_graph_capture_whole) {
    CUstream stream = fake_new_stream(fake_new_context(0));
    fake_begin_capture(stream);
    OK(kl_set_lookup_table(stream, (int[]){1, 2}, 2));
    OK(kl_launch_lookup(stream, 0, NULL));
    FAILS(kl_synchronize(stream), KL_ERROR_ARGUMENT, "captured");
    cr_assert(!stream->capture_broken);
}

Test(contexts, a_null_stream_can_mean_the_threads_own) {
    OK(kl_launch_fill_with(kl_per_thread_policy(POLICY(.priority = -1)), 10, NULL));
    cr_assert(LAST.config.hStream == CU_STREAM_PER_THREAD && LAST.priority == -1);
}

Test(contexts, a_policy_may_give_its_size) {
    OK(kl_launch_fill_with(&(kl_policy){.size = sizeof(kl_policy), .programmatic_launch = true}, 10,
                           NULL));
    SAME(LAST.programmatic, 1);
    OK(kl_launch_fill_with(&(kl_policy){.config = "threads=32"}, 10, NULL));
    LAUNCHED(1, 32);
}

Test(contexts, a_stub_of_another_release_is_refused) {
    kl_stub stale = {.version = KL_STUB_VERSION + 1, .spec = &(kl_spec){.name = "old"}};
    FAILS(kl_stub_launch(&stale, NULL, NULL, NULL), KL_ERROR_UNSUPPORTED, "generate it again");
    cr_assert_null(kl_stub_kernel(&stale));
}

Test(contexts, memory_follows_the_location) {
    for (kl_location location = KL_LOCATION_DEVICE; location <= KL_LOCATION_HOST; location++) {
        void *memory;
        char copy[4];
        kl_configure_location(location);
        fake.has_no_device = location == KL_LOCATION_HOST;
        OK(kl_malloc(&memory, sizeof copy));
        OK(kl_memcpy(memory, "abc", sizeof copy));
        OK(kl_memcpy(copy, memory, sizeof copy));
        OK(kl_free(memory));
        cr_assert_str_eq(copy, "abc");
    }
    int filled[10];
    OK(kl_launch_fill(NULL, 10, filled));
    SAME(filled[9] % 1000000, 9);
}

enum {
    THREADS = 8,
    VALUES = 5
};

static void *launch_many(void *stream) {
    for (int i = 0; i < 300; i++) {
        int value = (int)random_below(VALUES);
        int n = 14 + (int)random_below(100000);
        if (kl_launch_baked_with(POLICY(.stream = stream, .max_binaries = 2), value, 0, NULL) !=
                KL_OK ||
            kl_launch_fill(stream, n, NULL) != KL_OK ||
            LAST.config.gridDimX != (unsigned)(n + 63) / 64)
            return (void *)text_of("%s", kl_last_error());
        if (i % 50 == 0)
            kl_wisdom_reload();
    }
    return NULL;
}

Test(contexts, threads_launch_while_others_evict_and_reload) {
    write_file("fill.wisdom", FILL_HEADER RECORD("64, 1", "100", 1));
    kl_configure_log(KL_LOG_WARNING);
    CUcontext contexts[2] = {fake_new_context(0), fake_new_context(0)};
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        SAME(pthread_create(&threads[i], NULL, launch_many, fake_new_stream(contexts[i % 2])), 0);
    for (size_t i = 0; i < THREADS; i++) {
        void *error;
        pthread_join(threads[i], &error);
        cr_assert_null(error, "%s", (const char *)error);
    }
    SAME(fake.launches, THREADS * 600);
    cr_assert_gt(fake.unloads, 0);
}

Test(contexts, a_launch_into_a_graph_is_not_captured_and_leaves_the_graph_whole) {
    int *out;
    OK(kl_malloc((void **)&out, 400));
    CUstream stream = fake_new_stream(fake_current_context());
    OK(kl_configure_capture("fill"));
    fake_begin_capture(stream);
    for (int i = 0; i < 3; i++)
        OK(kl_launch_fill(stream, 100, out));
    SAME(fake.launches, 3);
    cr_assert(!stream->capture_broken);
    SAME(occurrences(logged(), "warning: fill: not captured, since its stream is in a graph"), 1);
    stream->is_capturing = false;
    OK(kl_launch_fill(stream, 100, out));
    SAME(fake.launches, 4);
    CONTAINS(read_file("fill_100.json"), "\"key\": \"fill\"");
    OK(kl_free(out));
}
