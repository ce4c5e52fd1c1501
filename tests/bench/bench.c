#include "bench.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

void give_up(int status, const char *call) {
    fprintf(stderr, "%s gave %d: %s\n", call, status, kl_last_error());
    exit(status == KL_ERROR_NO_DEVICE ? 77 : 1);
}

double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

long resident_kib(void) {
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    MUST(!file || !fgets(line, sizeof line, file) || fclose(file));
    return strtol(line + strcspn(line, " "), NULL, 10) * (sysconf(_SC_PAGESIZE) / 1024);
}

/* `more` begins each record. */
static void write_wisdom(const char *key, bool is_3d, const char *more) {
    char path[64];
    snprintf(path, sizeof path, "%s.wisdom", key);
    FILE *file = fopen(path, "w");
    MUST(!file);
    fprintf(file,
            "{\"version\": \"1.0\", \"key\": \"%s\", \"tunable_parameters\": [\"threads\", "
            "\"ITEMS\"]}\n",
            key);
    for (int i = 0; i < 30; i++)
        fprintf(file,
                "{%s\"config\": [%d, %d], \"problem_size\": [%d, %d, %d], \"time\": 1, "
                "\"environment\": {\"device_name\": \"bench\"}}\n",
                more, 64 << i % 3, 1 << i / 3 % 3, is_3d ? 4 << i % 5 * 2 : (int)pow(1.56, i + 2),
                is_3d ? 2 << i / 5 % 3 * 2 : 1, is_3d ? 4 << i / 15 * 2 : 1);
    MUST(fclose(file));
}

static char folder[] = "/tmp/kl-bench-XXXXXX";

static void remove_folder(void) {
    char command[64];
    snprintf(command, sizeof command, "rm -rf %s", folder);
    if (system(command) != 0)
        fprintf(stderr, "cannot remove %s\n", folder);
}

void enter_bench_folder(void) {
    MUST(!mkdtemp(folder) || chdir(folder) || atexit(remove_folder));
    setenv("KERNEL_LAUNCHER_CACHE", "cache", 1);
    setenv("KERNEL_LAUNCHER_GPU_NAME", "bench", 1);
    setenv("KERNEL_LAUNCHER_LOG", "warn", 1);
    write_wisdom("count", false, "");
    write_wisdom("count_3d", true, "");
    write_wisdom("conditional", false, "\"requires\": \"n % 8 == 0 && alignment(out) >= 16\", ");
}

void (*driver_entry(const char *name))(void) {
    CUresult (*get)(const char *, void **, int, cuuint64_t, void *);
    void *library = dlopen("libcuda.so.1", RTLD_LAZY);
    MUST(library ? KL_OK : KL_ERROR_NO_DEVICE);
    void *address = dlsym(library, "cuGetProcAddress_v2");
    memcpy(&get, &address, sizeof get);
    MUST(get(name, &address, 12000, 0, NULL));
    void (*function)(void);
    memcpy(&function, &address, sizeof function);
    return function;
}
