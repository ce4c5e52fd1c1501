/* Usage: stencil [NX NY NZ] */
#include "../example.h"
#include "stencil.kl.h"

enum {
    GHOST = 2
};

static const double weights[3] = {-2.5, 4.0 / 3, -1.0 / 12};
static const double viscosity = 0.25;

static Grid grid;
static void *device_tendency, *device_field;

static kl_status in_floats(const kl_policy *policy) {
    return kl_launch_stencil_f32_with(policy, grid, device_tendency, device_field,
                                      (float)viscosity);
}

static kl_status in_doubles(const kl_policy *policy) {
    return kl_launch_stencil_f64_with(policy, grid, device_tendency, device_field, viscosity);
}

static double reference(const float *field, int cell) {
    int row = grid.row_stride, plane = grid.plane_stride;
    int i = cell % row - GHOST, j = cell % plane / row - GHOST, k = cell / plane - GHOST;
    if (i < 0 || i >= grid.nx || j < 0 || j >= grid.ny || k < 0 || k >= grid.nz)
        return 0;
    double sum = 3 * weights[0] * field[cell];
    for (int d = -2; d <= 2; d++)
        if (d)
            sum += weights[abs(d)] *
                   ((double)field[cell + d] + field[cell + d * row] + field[cell + d * plane]);
    return viscosity * sum;
}

static int run(bool single, const float *field, size_t cells) {
    const char *name = single ? "stencil_f32" : "stencil_f64";
    size_t bytes = cells * (single ? sizeof(float) : sizeof(double));
    double *doubles = host_array(cells, sizeof *doubles);
    float *floats = host_array(cells, sizeof *floats);
    device_tendency = device_copy(doubles, bytes);
    for (size_t cell = 0; cell < cells; cell++)
        doubles[cell] = field[cell];
    device_field = device_copy(single ? (const void *)field : doubles, bytes);

    check((single ? in_floats : in_doubles)(NULL));

    check(kl_memcpy(single ? (void *)floats : doubles, device_tendency, bytes));
    size_t wrong = 0;
    for (size_t cell = 0; cell < cells; cell++)
        wrong += differs(single ? floats[cell] : doubles[cell], reference(field, (int)cell),
                         single ? 1e-5 : 1e-13);
    if (single)
        report_gain(name, in_floats, kl_handle_stencil_f32(),
                    KL_ARGS(KL_BYTES(grid), device_tendency, device_field, (float)viscosity));
    else
        report_gain(name, in_doubles, kl_handle_stencil_f64(),
                    KL_ARGS(KL_BYTES(grid), device_tendency, device_field, viscosity));
    check(kl_free(device_tendency));
    check(kl_free(device_field));
    free(floats);
    free(doubles);
    return verdict(name, wrong, cells);
}

int main(int argc, char **argv) {
    grid = (Grid){.nx = size_argument(argc, argv, 1, 256, 70),
                  .ny = size_argument(argc, argv, 2, 256, 50),
                  .nz = size_argument(argc, argv, 3, 128, 30),
                  .ghost = GHOST};
    grid.row_stride = grid.nx + 2 * GHOST;
    grid.plane_stride = grid.row_stride * (grid.ny + 2 * GHOST);
    const size_t cells = (size_t)grid.plane_stride * (size_t)(grid.nz + 2 * GHOST);

    const float singles[3] = {(float)weights[0], (float)weights[1], (float)weights[2]};
    check(kl_set_stencil_f32_weights(NULL, singles, 3));
    check(kl_set_stencil_f64_weights(NULL, weights, 3));
    float *field = random_floats(cells);
    int failed = run(true, field, cells);
    failed |= run(false, field, cells);
    free(field);
    return failed;
}
