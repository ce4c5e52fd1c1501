#include "../example.h"
#include "vector_add.kl.h"

int main(void) {
    enum {
        N = 1000003
    };
    check(kl_synchronize(NULL));
    float *a = random_floats(N);
    float *b = random_floats(N);
    float *c = random_floats(N);
    float *device_a = device_copy(a, N * sizeof *a);
    float *device_b = device_copy(b, N * sizeof *b);
    float *device_c = device_copy(c, N * sizeof *c);

    check(kl_launch_vector_add(NULL, N, device_c, device_a, device_b));

    check(kl_memcpy(c, device_c, N * sizeof *c));
    size_t wrong = 0;
    for (size_t i = 0; i < N; i++)
        wrong += differs(c[i], a[i] + b[i], 0);
    check(kl_free(device_a));
    check(kl_free(device_b));
    check(kl_free(device_c));
    free(a);
    free(b);
    free(c);
    return verdict("vector_add", wrong, N);
}
