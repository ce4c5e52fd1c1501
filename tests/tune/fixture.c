#include "fixture.h"

#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

/* The tests may themselves run in a job. */
static void leave_job(void) {
    char *names =
        (char *)shell("env | grep -Eo '^(SLURM|FLUX|PALS|PMIX?|OMPI_COMM|MV2|JSM|MPI)_\\w*'")
            .output;
    for (const char *name; (name = strsep(&names, "\n"));)
        unsetenv(name);
}

void enter_location(void) {
    const char *given = getenv("TUNE_LOCATION");
    const char *location = text_of("%s", given ? given : "host");
    enter_scratch();
    leave_job();
    setenv("KERNEL_LAUNCHER_LOCATION", location, 1);
    if (strcmp(location, "device") != 0)
        return;
    /* Asked in another process, since the settings are read at the first call. */
    if (shell("\"$TUNED_APP\" 64 0").status == 77) {
        leave_scratch();
        cr_skip_test("there is no GPU");
    }
}

void leave_location(void) {
    if (getenv("FAKE_MACHINE"))
        shell("rm -f /dev/shm/kltune-turns-0?$(printf %s $FAKE_MACHINE | od -An -tx1 | tr -d ' "
              "')00*");
    leave_scratch();
}

void use_fake_driver(void) {
    const char *folder = getenv("FAKE_DRIVER");
    if (!folder) {
        leave_scratch();
        cr_skip_test("this test is for the fake driver");
        return;
    }
    setenv("LD_LIBRARY_PATH", folder, 1);
    setenv("KERNEL_LAUNCHER_LOCATION", "device", 1);
    setenv("FAKE_MACHINE", text_of("test%d", getpid()), 1);
}

void *numbers(size_t count, int first, bool are_floats) {
    static void *all[256];
    static size_t used;
    union {
        int whole;
        float real;
    } *values = calloc(count, sizeof *values);
    cr_assert(values && used < sizeof all / sizeof *all);
    for (size_t i = 0; values && i < count; i++) {
        values[i].whole = first + (int)i;
        if (are_floats)
            values[i].real = (float)(first + (int)i);
    }
    OK(kl_malloc(&all[used], 4 * count));
    OK(kl_memcpy(all[used], values, 4 * count));
    free(values);
    return all[used++];
}

float float_at(const float *memory, size_t index) {
    float value;
    OK(kl_memcpy(&value, memory + index, sizeof value));
    return value;
}

void run_update(int n) {
    float *y = numbers((size_t)n, 1, true);
    OK(kl_set_update_factors(NULL, (const float[]){2, 30}, 2));
    OK(kl_launch_update(NULL, 0.1F, n, y, numbers((size_t)n, 5, true)));
    SAME(float_at(y, (size_t)n - 1) + 0.5F, 2 * n + 3 * (n + 4));
}

void capture_update(void) {
    OK(kl_kernel_capture_next(kl_handle_update()));
    run_update(N);
}

void capture_wide(int count) {
    OK(kl_configure_capture("wide"));
    for (int n = 1; n <= count; n++)
        OK(kl_launch_wide(NULL, n, numbers(N, 0, false)));
}

const char *kltune(int status, const char *arguments) {
    outcome result = shell(text_of("\"$KLTUNE\" %s", arguments));
    cr_assert_eq(result.status, status, "kltune %s gave %d:\n%s", arguments, result.status,
                 result.output);
    return result.output;
}

size_t in_journals(const char *words) {
    return occurrences(shell("cat kltune-journals/* kltune-journals/automatic/*").output, words);
}

size_t count_files(const char *pattern) {
    glob_t found;
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

json_t *json_file(const char *path) {
    static json_t *all;
    json_t *json = json_load_file(path, 0, NULL);
    cr_assert(json, "%s is not JSON; the log is:\n%s", path, logged());
    all = all ? all : json_array();
    json_array_append_new(all, json);
    return json;
}

void edit_file(const char *path, const char *from, const char *to) {
    const char *text = read_file(path);
    const char *at = strstr(text, from);
    cr_assert(at, "'%s' is not in:\n%s", from, text);
    write_file(path, text_of("%.*s%s%s", (int)(at - text), text, to, at + strlen(from)));
}
