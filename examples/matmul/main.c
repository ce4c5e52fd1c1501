/* Run with KERNEL_LAUNCHER_WISDOM set to this example's wisdom folder. */
#include "../example.h"
#include "matmul.kl.h"

enum {
    M = 2000,
    N = 2100,
    K = 1000,
    CHECKED_ROW_STEP = 37,
    REPEATS = 20
};

static double milliseconds(const kl_policy *policy, float *c, const float *a, const float *b) {
    check(kl_launch_matmul_with(policy, M, N, K, c, a, b));
    check(kl_synchronize(NULL));
    double start = seconds();
    for (int i = 0; i < REPEATS; i++)
        check(kl_launch_matmul_with(policy, M, N, K, c, a, b));
    check(kl_synchronize(NULL));
    return 1000 * (seconds() - start) / REPEATS;
}

int main(void) {
    const size_t a_count = (size_t)M * K, b_count = (size_t)K * N, c_count = (size_t)M * N;
    check(kl_synchronize(NULL));
    float *a = random_floats(a_count);
    float *b = random_floats(b_count);
    float *c = random_floats(c_count);
    float *device_a = device_copy(a, a_count * sizeof *a);
    float *device_b = device_copy(b, b_count * sizeof *b);
    float *device_c = device_copy(c, c_count * sizeof *c);

    check(kl_launch_matmul(NULL, M, N, K, device_c, device_a, device_b));

    check(kl_memcpy(c, device_c, c_count * sizeof *c));
    size_t wrong = 0;
    size_t checked = 0;
    for (size_t row = (M - 1) % CHECKED_ROW_STEP; row < M; row += CHECKED_ROW_STEP) {
        for (size_t column = 0; column < N; column++, checked++) {
            double sum = 0;
            for (size_t i = 0; i < K; i++)
                sum += (double)a[row * K + i] * b[i * N + column];
            wrong += differs(c[row * N + column], sum, 1e-3);
        }
    }

    kl_selection chosen;
    check(kl_kernel_selection(kl_handle_matmul(), NULL,
                              KL_ARGS(M, N, K, device_c, device_a, device_b), &chosen));
    printf("matmul: {%s} from %s takes %.3f ms", chosen.config,
           chosen.file ? chosen.file : "the spec's defaults",
           milliseconds(NULL, device_c, device_a, device_b));
    kl_policy defaults = {.size = sizeof defaults, .config = ""};
    printf("; the default takes %.3f ms\n", milliseconds(&defaults, device_c, device_a, device_b));

    check(kl_free(device_a));
    check(kl_free(device_b));
    check(kl_free(device_c));
    free(a);
    free(b);
    free(c);
    return verdict("matmul", wrong, checked);
}
