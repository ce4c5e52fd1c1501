/* Usage: program [--launch-only]
 * A user's program, written against version 0.1. It checks its own results. */
#include <stdio.h>
#include <stdlib.h>

#include "every_key.kl.h"

#define MUST(condition) ((condition) ? (void)0 : fail(#condition))
#define CALL(call) MUST((call) == KL_OK)

enum {
    N = 100
};

typedef struct data {
    float x[N], y[N], counted[N];
    double sum;
    int total;
} data;

static void fail(const char *what) {
    fprintf(stderr, "%s does not hold: %s\n", what, kl_last_error());
    exit(1);
}

static void launch(data *d) {
    CALL(kl_set_scale_f32_offsets(NULL, (const float[]){0.5F, 0.25F}, 2));
    CALL(kl_launch_scale_f32(NULL, 2, N, d->y, d->x));
    CALL(kl_launch_total(NULL, N, &d->total));
    CALL(kl_kernel_launch(kl_kernel_find("add"), NULL, KL_ARGS(&d->sum, 3, 0.5F)));
    kl_policy policy = {.size = sizeof policy, .config = "threads=32"};
    CALL(kl_launch_count_f32_with(&policy, N, d->counted));

    kl_selection chosen;
    CALL(kl_kernel_selection(kl_handle_scale_f32(), NULL, KL_ARGS(2, N, d->y, d->x), &chosen));
    printf("%s from %s\n", chosen.config, chosen.file ? chosen.file : "no wisdom");
}

int main(int argc, char **argv) {
    (void)argv;
    data host = {0};
    data *device;
    for (int i = 0; i < N; i++)
        host.x[i] = (float)i;
    CALL(kl_malloc((void **)&device, sizeof host));
    CALL(kl_memcpy(device, &host, sizeof host));
    launch(device);
    if (argc > 1) {
        CALL(kl_launch_add_in_cluster(NULL, &device->sum, 3, 0.5F));
        return 0;
    }
    CALL(kl_memcpy(&host, device, sizeof host));
    CALL(kl_free(device));
    for (int i = 0; i < N; i++) {
        MUST(host.y[i] == (float)(2 * i + 100) + (i % 2 ? 0.25F : 0.5F));
        MUST(host.counted[i] == (float)(99 - i));
    }
    MUST(host.total == N && host.sum == 3.5);
    return 0;
}
