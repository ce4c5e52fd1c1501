/* Usage: bench_scale KLGEN
 * What ten times the kernels, wisdom records and cache entries cost, over the fake driver. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "bench.h"

enum {
    ROUNDS = 3
};

/* Of this process and its children, which other load on the machine changes least. */
static double processor_ms(void) {
    double total = 0;
    for (int i = 0; i < 2; i++) {
        struct rusage used;
        MUST(getrusage(i ? RUSAGE_CHILDREN : RUSAGE_SELF, &used));
        total += 1e3 * (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                 1e-3 * (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec);
    }
    return total;
}

static double generate(int count) {
    FILE *source = fopen("many.cu", "w");
    FILE *spec = fopen("many.yaml", "w");
    MUST(!source || !spec);
    fputs("defaults: {tune: {ITEMS: [1, 2]}, problem_size: n, block_size: 64}\nkernels:\n", spec);
    for (int i = 0; i < count; i++) {
        fprintf(source,
                "__device__ int f%d(int x) { return x + %d; }\n__global__ void k%d(int n, int "
                "*out) { *out = f%d(n) * ITEMS; }\n",
                i, i, i, i);
        fprintf(spec, "  k%d:\n", i);
    }
    MUST(fclose(source) || fclose(spec));
    double start = processor_ms();
    MUST(system("\"$KLGEN\" many.yaml"));
    return processor_ms() - start;
}

static double generate_instances(int count) {
    FILE *source = fopen("family.cu", "w");
    FILE *spec = fopen("family.yaml", "w");
    MUST(!source || !spec);
    fputs(
        "template <int N> struct Add {\nstatic constexpr int block = 64;\n__device__ void "
        "operator()(int i, float *x) { x[i] += N; } };\ntemplate <class F, class... A> __global__ "
        "void each(int n, A... a) { F()(n, a...); }\n",
        source);
    fputs("kernels:\n each:\n  problem_size: n\n  block_size: F::block\n  for:\n   F:\n", spec);
    for (int i = 0; i < count; i++)
        fprintf(spec, "   - Add<%d>\n", i);
    MUST(fclose(source) || fclose(spec));
    double start = processor_ms();
    MUST(system("\"$KLGEN\" family.yaml"));
    return processor_ms() - start;
}

static double read_wisdom(int count) {
    FILE *file = fopen("count.wisdom", "w");
    MUST(!file);
    fputs("{\"version\": \"1.0\", \"tunable_parameters\": [\"threads\"]}\n", file);
    for (int i = 0; i < count; i++)
        fprintf(file,
                "{\"config\": [%d], \"problem_size\": [%d], \"time\": 1, \"environment\": "
                "{\"device_name\": \"bench\"}}\n",
                64 << i % 3, scattered_size((size_t)i));
    MUST(fclose(file));
    kl_wisdom_reload();
    double start = processor_ms();
    MUST(kl_launch_count(NULL, 1000, NULL));
    return processor_ms() - start;
}

static double select_sizes(int count) {
    read_wisdom(count);
    double start = processor_ms();
    for (size_t i = 0; i < 100000; i++)
        MUST(kl_launch_count(NULL, scattered_size(7 * i), NULL));
    return processor_ms() - start;
}

static void fill_cache(int count) {
    MUST(system("rm -rf cache && mkdir cache"));
    for (int i = 0; i < count; i++) {
        char path[64];
        snprintf(path, sizeof path, "cache/%032x.klbin", (unsigned)i);
        FILE *file = fopen(path, "w");
        MUST(!file || fputc(0, file) || fclose(file));
    }
}

static double compile_and_store(uint64_t limit) {
    static int value;
    kl_configure_cache_limit(limit);
    double start = processor_ms();
    MUST(kl_launch_baked(NULL, ++value, NULL));
    return processor_ms() - start;
}

static double store_in_cache(int count) {
    fill_cache(count);
    return compile_and_store(0);
}

static double trim_cache(int count) {
    fill_cache(count);
    MUST(system("truncate -s 1M cache/klbin.usage"));
    return compile_and_store((uint64_t)count * 1024);
}

static void compare(const char *what, double (*measure)(int count), int count) {
    double least[2] = {INFINITY, INFINITY};
    for (int round = 0; round < 2 * ROUNDS; round++)
        least[round % 2] = fmin(least[round % 2], measure(round % 2 ? count : count / 10));
    printf("%d %s: %.0f ms, %.1fx a tenth as many (%.0f ms)\n", count, what, least[1],
           least[1] / least[0], least[0]);
}

int main(int argc, char **argv) {
    MUST(argc != 2 || setenv("KLGEN", argv[1], 1));
    enter_bench_folder();
    setenv("KERNEL_LAUNCHER_BACKGROUND", "off", 1);
    compare("kernels in a spec, generated and compiled", generate, 500);
    compare("instances of one kernel, generated and compiled", generate_instances, 200);
    compare("records, read at a first launch", read_wisdom, 100000);
    compare("records, 100,000 launches of new sizes", select_sizes, 100000);
    compare("cache entries, a compile and store", store_in_cache, 100000);
    compare("cache entries, the same with a trim", trim_cache, 100000);
    return 0;
}
