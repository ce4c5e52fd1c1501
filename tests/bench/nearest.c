/* Usage: bench_nearest KLTUNE
 * Tunes the example stencil at eight shapes. Then leaves each out in turn, and measures how close
 * the record that is selected comes to the shape's own, for our rule and for the nearest volume. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"
#include "stencil.kl.h"

enum {
    SHAPES = 8,
    GHOST = 2,
    MOST_CELLS = 20 << 20,
    ROUNDS = 5,
    REPEATS = 40,
    LINE = 2048
};

/* The first set helped to choose the distance, and the second is held out. */
static const int sets[2][SHAPES][3] = {{{64, 64, 64},
                                        {128, 128, 128},
                                        {256, 256, 128},
                                        {512, 512, 64},
                                        {1024, 1024, 4},
                                        {2048, 8, 256},
                                        {16, 512, 512},
                                        {96, 96, 800}},
                                       {{80, 80, 40},
                                        {160, 160, 160},
                                        {320, 320, 160},
                                        {720, 360, 60},
                                        {1280, 1280, 3},
                                        {1024, 6, 512},
                                        {24, 600, 600},
                                        {128, 64, 1200}}};
static const int (*shapes)[3];
static float *tendency, *field;
static char header[LINE], records[SHAPES][LINE], configs[SHAPES][LINE];

static Grid grid_of(int shape) {
    const int *n = shapes[shape];
    return (Grid){
        n[0], n[1], n[2], GHOST, n[0] + 2 * GHOST, (n[0] + 2 * GHOST) * (n[1] + 2 * GHOST)};
}

static void launch(int shape, const char *config) {
    kl_policy policy = {.size = sizeof policy, .config = config};
    MUST(kl_launch_stencil_f32_with(&policy, grid_of(shape), tendency, field, 0.25F));
}

static void make_fields(void) {
    const size_t size = MOST_CELLS * sizeof(float);
    float *values = malloc(size);
    MUST(!values || kl_malloc((void **)&tendency, size) || kl_malloc((void **)&field, size));
    for (int i = 0; i < MOST_CELLS; i++)
        values[i] = (float)scattered_size((size_t)i) / (1 << 20);
    MUST(kl_memcpy(tendency, values, size) || kl_memcpy(field, values, size));
    MUST(kl_set_stencil_f32_weights(NULL, (const float[]){-2.5F, 4.0F / 3, -1.0F / 12}, 3));
    free(values);
}

/* The shapes are tuned in order, so their records are in order too. A search that ends at its
 * count of configurations tries no variants, which serve only their own shape. */
static void tune(const char *kltune) {
    setenv("KLTUNE", kltune, 1);
    for (int shape = 0; shape < SHAPES; shape++) {
        MUST(kl_kernel_capture_next(kl_handle_stencil_f32()));
        launch(shape, "");
        MUST(system("\"$KLTUNE\" stencil_f32_*.json -n 80 | tail -n 1 && rm stencil_f32_*"));
    }
    FILE *file = fopen("stencil_f32.wisdom", "r");
    MUST(!file || !fgets(header, LINE, file));
    /* A record with a condition is a comment, and one without comes beside it. */
    for (int shape = 0; shape < SHAPES; shape += *records[shape] == '{')
        MUST(!fgets(records[shape], LINE, file));
    MUST(fclose(file));
}

/* Gives the configuration, and returns whose record it is. */
static int select_without(int shape, int left_out, const char **config) {
    FILE *file = fopen("stencil_f32.wisdom", "w");
    MUST(!file || fputs(header, file) < 0);
    for (int other = 0; other < SHAPES; other++)
        MUST(fputs(other == left_out ? "\n" : records[other], file) < 0);
    MUST(fclose(file));
    kl_wisdom_reload();
    Grid grid = grid_of(shape);
    kl_selection chosen;
    MUST(kl_kernel_selection(kl_handle_stencil_f32(), NULL,
                             KL_ARGS(KL_BYTES(grid), tendency, field, 0.25F), &chosen));
    *config = chosen.config;
    return chosen.line - 2;
}

static double volume_of(int shape) {
    return (double)shapes[shape][0] * shapes[shape][1] * shapes[shape][2];
}

/* Of two that are equally near, Kernel Launcher takes the faster record. */
static int nearest_volume(int shape, const double own_times[SHAPES]) {
    int best = shape ? 0 : 1;
    for (int other = 0; other < SHAPES; other++) {
        double gain =
            fabs(volume_of(best) - volume_of(shape)) - fabs(volume_of(other) - volume_of(shape));
        if (other != shape && (gain > 0 || (gain == 0 && own_times[other] < own_times[best])))
            best = other;
    }
    return best;
}

/* Queued behind longer launches, so that the host's own pace does not count. */
static double microseconds(int shape, const char *config) {
    static CUevent start, end;
    float elapsed;
    MUST(!start && (DRIVER(cuEventCreate)(&start, 0) || DRIVER(cuEventCreate)(&end, 0)));
    for (int i = 0; i < 8; i++)
        launch(2, "");
    launch(shape, config);
    MUST(DRIVER(cuEventRecord)(start, NULL));
    for (int i = 0; i < REPEATS; i++)
        launch(shape, config);
    MUST(DRIVER(cuEventRecord)(end, NULL) || kl_synchronize(NULL));
    MUST(((CUresult(*)(float *, CUevent, CUevent))driver_entry("cuEventElapsedTime"))(&elapsed,
                                                                                      start, end));
    return 1000 * (double)elapsed / REPEATS;
}

static void measure(int shape, double times[SHAPES]) {
    double samples[SHAPES][ROUNDS];
    for (int round = -1; round < ROUNDS; round++) {
        for (int owner = 0; owner < SHAPES; owner++) {
            samples[owner][round < 0 ? 0 : round] = microseconds(shape, configs[owner]);
        }
    }
    for (int owner = 0; owner < SHAPES; owner++)
        times[owner] = median(samples[owner], ROUNDS);
}

static void compare_rules(void) {
    const char *config;
    double times[SHAPES][SHAPES];
    double own_times[SHAPES];
    for (int shape = 0; shape < SHAPES; shape++) {
        MUST(select_without(shape, -1, &config) != shape);
        snprintf(configs[shape], LINE, "%s", config);
    }
    for (int shape = 0; shape < SHAPES; shape++) {
        measure(shape, times[shape]);
        own_times[shape] = times[shape][shape];
    }
    double sums[2] = {0, 0};
    puts("shape, our rule, nearest volume; then us with each shape's configuration");
    for (int shape = 0; shape < SHAPES; shape++) {
        const int picks[2] = {select_without(shape, shape, &config),
                              nearest_volume(shape, own_times)};
        double best = INFINITY;
        for (int owner = 0; owner < SHAPES; owner++)
            best = fmin(best, times[shape][owner]);
        printf("%4d x %4d x %3d", shapes[shape][0], shapes[shape][1], shapes[shape][2]);
        for (int rule = 0; rule < 2; rule++) {
            printf("  %5.1f%% (%d)", 100 * best / times[shape][picks[rule]], picks[rule]);
            sums[rule] += 100 * best / times[shape][picks[rule]];
        }
        for (int owner = 0; owner < SHAPES; owner++)
            printf(" %7.2f", times[shape][owner]);
        puts("");
    }
    printf("mean: %.1f%% for our rule, %.1f%% for the nearest volume\n", sums[0] / SHAPES,
           sums[1] / SHAPES);
}

int main(int argc, char **argv) {
    MUST(argc != 2);
    enter_bench_folder();
    for (size_t set = 0; set < 2; set++) {
        shapes = sets[set];
        make_fields();

        MUST(system("rm -f stencil_f32.wisdom"));
        tune(argv[1]);
        compare_rules();
    }
    return 0;
}
