/* Usage: reduction [N] */
#include "../example.h"
#include "reduction.kl.h"

int main(int argc, char **argv) {
    const size_t n = (size_t)size_argument(argc, argv, 1, 30000001, 300001);
    double *partials = NULL;
    double *total = NULL;

    /* The device decides the grid, so ask for it before allocating the partial sums. */
    kl_selection chosen;
    check(kl_kernel_selection(kl_handle_sum(), NULL, KL_ARGS(n, NULL, partials, total), &chosen));
    printf("reduction: %d cooperating blocks of %d threads\n", (int)chosen.shape.grid.x,
           (int)chosen.shape.block.x);
    check(kl_malloc((void **)&partials, (size_t)chosen.shape.grid.x * sizeof *partials));
    check(kl_malloc((void **)&total, sizeof *total));
    float *values = random_floats(n);
    float *device_values = device_copy(values, n * sizeof *values);

    check(kl_launch_sum(NULL, n, device_values, partials, total));

    double result;
    double expected = 0;
    check(kl_memcpy(&result, total, sizeof result));
    for (size_t i = 0; i < n; i++)
        expected += values[i];
    printf("reduction: the sum is %.12f\n", result);
    check(kl_free(device_values));
    check(kl_free(partials));
    check(kl_free(total));
    free(values);
    return verdict("reduction", differs(result, expected, 1e-6), 1);
}
