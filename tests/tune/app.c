/* Usage: app N LAUNCHES [SIZES]
 * A program to tune: it launches `update` that often, on N, N - 1, ... in turn. If LAUNCHES is
 * negative, it launches `wide` instead. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tuned.kl.h"

static void check(kl_status status) {
    if (status != KL_OK) {
        fprintf(stderr, "%s\n", kl_last_error());
        exit(status == KL_ERROR_NO_DEVICE ? 77 : 1);
    }
}

int main(int argc, char **argv) {
    if (argc != 3 && argc != 4)
        return 2;
    int n = (int)strtol(argv[1], NULL, 10);
    long launches = strtol(argv[2], NULL, 10);
    long sizes = argc == 4 ? strtol(argv[3], NULL, 10) : 1;
    size_t size = (size_t)n * sizeof(float);
    float *values = malloc(size);
    float *x;
    float *y;
    /* Each rank of a job has data of its own. */
    for (int i = 0; values && i < n; i++)
        values[i] = (float)(getpid() % 1000 + i);
    check(kl_malloc((void **)&x, size));
    check(kl_malloc((void **)&y, size));
    check(kl_memcpy(x, values, size));
    check(kl_memcpy(y, values, size));
    check(kl_set_update_factors(NULL, (const float[]){0.5F, 1}, 2));
    for (long i = 0; i < launches; i++)
        check(kl_launch_update(NULL, 2, n - (int)(i % sizes), y, x));
    for (long i = 0; i < -launches; i++)
        check(kl_launch_wide(NULL, n - (int)(i % sizes), (int *)y));
    check(kl_synchronize(NULL));
    check(kl_free(x));
    check(kl_free(y));
    free(values);
    return 0;
}
