/* libkl's own time for a launch, over a driver that does nothing. Needs no GPU. */
#include <kl/parallel_for.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>

#include "bench.h"
#include "fake_cuda.h"

enum {
    BATCH = 20000,
    BATCHES = 51,
    MOST_THREADS = 8
};

static kl_stream stream;

static kl_status same_size(size_t step) {
    (void)step;
    return kl_launch_count(stream, 1000, NULL);
}

static kl_status default_stream(size_t step) {
    (void)step;
    return kl_launch_count(NULL, 1000, NULL);
}

/* The driver reads no buffer, so any address will do. */
static kl_status conditional(size_t step) {
    return kl_launch_conditional(stream, 1000, (int *)(4096 * (step + 1)));
}

static kl_status baked(size_t step) {
    return kl_launch_baked(stream, 1 + (int)(step % 2), NULL);
}

static kl_status new_size(size_t step) {
    return kl_launch_count(stream, scattered_size(step), NULL);
}

static kl_status new_size_3d(size_t step) {
    int size = scattered_size(step);
    return kl_launch_count_3d(stream, 1 + size % 1024, 1 + size / 1024 % 32, 1 + size / 32768,
                              NULL);
}

static kl_status loop(size_t step) {
    int *out = NULL;
    kl_status status;
    kl_policy policy = {.size = sizeof policy, .stream = stream};
    KL_PARALLEL_FOR(status, &policy, i, 0, 256, (out, step), { out[i] = (int)step; });
    return status;
}

typedef struct runner {
    kl_status (*launch)(size_t step);
    pthread_barrier_t *start;
    double ns;
} runner;

/* The thread's own CPU time, so that more threads than cores do not count as slowness. */
static double thread_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static void *run(void *data) {
    runner *r = data;
    double times[BATCHES];
    pthread_barrier_wait(r->start);
    for (size_t batch = 0; batch < BATCHES; batch++) {
        int failed = 0;
        double start = thread_ns();
        for (size_t i = 0; i < BATCH; i++)
            failed |= (int)r->launch(batch * BATCH + i);
        times[batch] = (thread_ns() - start) / BATCH;
        MUST(failed);
    }
    r->ns = median(times, BATCHES);
    return NULL;
}

static double measure(kl_status (*launch)(size_t), unsigned count) {
    pthread_t threads[MOST_THREADS];
    runner runners[MOST_THREADS];
    double times[MOST_THREADS];
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, count);
    for (size_t i = 0; i < count; i++) {
        runners[i] = (runner){launch, &start, 0};
        MUST(pthread_create(&threads[i], NULL, run, &runners[i]));
    }
    for (size_t i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
        times[i] = runners[i].ns;
    }
    pthread_barrier_destroy(&start);
    return median(times, count);
}

int main(void) {
    static const struct {
        const char *name;
        kl_status (*launch)(size_t);
    } cases[] = {{"same size", same_size},
                 {"same size, default stream", default_stream},
                 {"a record that has a condition", conditional},
                 {"two baked values in turn", baked},
                 {"KL_PARALLEL_FOR", loop},
                 {"a new 1-D size each time", new_size},
                 {"a new 3-D size each time", new_size_3d}};
    enter_bench_folder();
    fake.does_nothing = true;
    stream = fake_new_stream(fake_new_context(0));
    printf("%-36s %10s %10s\n", "ns a launch, driver doing nothing", "1 thread", "8 threads");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double alone = measure(cases[i].launch, 1);
        printf("%-36s %10.1f %10.1f\n", cases[i].name, alone,
               measure(cases[i].launch, MOST_THREADS));
    }
    return 0;
}
