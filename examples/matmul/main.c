/* Usage: matmul [M N K] */
#include "../example.h"
#include "matmul.kl.h"

enum {
    CHECKED_ROW_STEP = 37
};

static int m, n, k;
static float *device_a, *device_b, *device_c;

static kl_status launch(const kl_policy *policy) {
    return kl_launch_matmul_with(policy, m, n, k, device_c, device_a, device_b);
}

int main(int argc, char **argv) {
    m = size_argument(argc, argv, 1, 2000, 200);
    n = size_argument(argc, argv, 2, 2100, 210);
    k = size_argument(argc, argv, 3, 1000, 100);
    const size_t M = (size_t)m, N = (size_t)n, K = (size_t)k;
    const size_t a_count = M * K, b_count = K * N, c_count = M * N;
    check(kl_synchronize(NULL));
    float *a = random_floats(a_count);
    float *b = random_floats(b_count);
    float *c = random_floats(c_count);
    device_a = device_copy(a, a_count * sizeof *a);
    device_b = device_copy(b, b_count * sizeof *b);
    device_c = device_copy(c, c_count * sizeof *c);

    check(launch(NULL));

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

    report_gain("matmul", launch, kl_handle_matmul(),
                KL_ARGS(m, n, k, device_c, device_a, device_b));
    check(kl_free(device_a));
    check(kl_free(device_b));
    check(kl_free(device_c));
    free(a);
    free(b);
    free(c);
    return verdict("matmul", wrong, checked);
}
