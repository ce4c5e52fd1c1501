#include "../example.h"
#include "stencil.kl.h"

enum {
    GHOST = 2,
    NX = 256,
    NY = 256,
    NZ = 128,
    ROUNDS = 9,
    REPEATS = 50
};
enum {
    ROW = NX + 2 * GHOST,
    PLANE = ROW * (NY + 2 * GHOST),
    CELLS = PLANE * (NZ + 2 * GHOST)
};

static const Grid grid = {NX, NY, NZ, GHOST, ROW, PLANE};
static const double weights[3] = {-2.5, 4.0 / 3, -1.0 / 12};
static const double viscosity = 0.25;

static void set_weights(void) {
    const float singles[3] = {(float)weights[0], (float)weights[1], (float)weights[2]};
    check(kl_set_diffuse_f32_weights(NULL, singles, 3));
    check(kl_set_diffuse_unbaked_f32_weights(NULL, singles, 3));
    check(kl_set_diffuse_f64_weights(NULL, weights, 3));
    check(kl_set_diffuse_unbaked_f64_weights(NULL, weights, 3));
}

static void diffuse(bool single, bool baked, void *tendency, const void *field) {
    if (single)
        check((baked ? kl_launch_diffuse_f32 : kl_launch_diffuse_unbaked_f32)(
            NULL, grid, tendency, field, (float)viscosity));
    else
        check((baked ? kl_launch_diffuse_f64 : kl_launch_diffuse_unbaked_f64)(NULL, grid, tendency,
                                                                              field, viscosity));
}

static double reference(const float *field, int cell) {
    int i = cell % ROW - GHOST, j = cell % PLANE / ROW - GHOST, k = cell / PLANE - GHOST;
    if (i < 0 || i >= NX || j < 0 || j >= NY || k < 0 || k >= NZ)
        return 0;
    double sum = 3 * weights[0] * field[cell];
    for (int d = -2; d <= 2; d++)
        if (d)
            sum += weights[abs(d)] *
                   ((double)field[cell + d] + field[cell + d * ROW] + field[cell + d * PLANE]);
    return viscosity * sum;
}

static void report_times(bool single, void *tendency, const void *field) {
    double least[2] = {INFINITY, INFINITY};
    for (int round = 0; round < 2 * ROUNDS; round++) {
        double start = seconds();
        for (int i = 0; i < REPEATS; i++)
            diffuse(single, round % 2, tendency, field);
        check(kl_synchronize(NULL));
        least[round % 2] = fmin(least[round % 2], 1e6 * (seconds() - start) / REPEATS);
    }
    printf("stencil, %s: %.1f us with the grid baked in, %.1f us without (%.2fx)\n",
           single ? "float" : "double", least[1], least[0], least[0] / least[1]);
}

static int run(bool single, const float *field) {
    size_t size = single ? sizeof(float) : sizeof(double);
    double *doubles = host_array(CELLS, sizeof *doubles);
    void *device_tendency = device_copy(doubles, CELLS * size);
    for (int cell = 0; cell < CELLS; cell++)
        doubles[cell] = field[cell];
    void *device_field = device_copy(single ? (const void *)field : doubles, CELLS * size);

    /* Each adds to the tendency, so together they give twice the reference. */
    diffuse(single, true, device_tendency, device_field);
    diffuse(single, false, device_tendency, device_field);

    float *floats = host_array(CELLS, sizeof *floats);
    check(kl_memcpy(single ? (void *)floats : doubles, device_tendency, CELLS * size));
    size_t wrong = 0;
    for (int cell = 0; cell < CELLS; cell++)
        wrong += differs(single ? floats[cell] : doubles[cell], 2 * reference(field, cell),
                         single ? 1e-5 : 1e-13);
    report_times(single, device_tendency, device_field);
    check(kl_free(device_tendency));
    check(kl_free(device_field));
    free(floats);
    free(doubles);
    return verdict(single ? "stencil, float" : "stencil, double", wrong, CELLS);
}

int main(void) {
    set_weights();
    float *field = random_floats(CELLS);
    int failed = run(true, field);
    failed |= run(false, field);
    free(field);
    return failed;
}
