/* One loop, on the GPU if there is one and otherwise on the CPU. */
#include <kl/parallel_for.h>

#include "../example.h"

int main(void) {
    enum {
        N = 1 << 22
    };
    if (!getenv("KERNEL_LAUNCHER_LOCATION"))
        kl_configure_location(KL_LOCATION_AUTO);
    const float a = 2.5F;
    float *host_x = random_floats(N);
    float *host_y = random_floats(N);
    float *x = device_copy(host_x, N * sizeof *x);
    float *y = device_copy(host_y, N * sizeof *y);

    kl_status status;
    KL_PARALLEL_FOR(status, NULL, i, 0, N, (a, x, y), { y[i] += a * x[i]; });
    check(status);

    float *result = host_array(N, sizeof *result);
    check(kl_memcpy(result, y, N * sizeof *y));
    size_t wrong = 0;
    for (size_t i = 0; i < N; i++)
        wrong += differs(result[i], host_y[i] + a * host_x[i], 0);
    check(kl_free(x));
    check(kl_free(y));
    free(host_x);
    free(host_y);
    free(result);
    return verdict("parallel_for", wrong, N);
}
