#include "support.h"

#include <ftw.h>
#include <glob.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char scratch[] = "/tmp/kl test-XXXXXX";
static const char *_Atomic log_text = ""; /* background compiles log too */

typedef struct kept {
    struct kept *next;
    char *text;
} kept;

static const char *keep(char *text) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static kept *all;
    kept *entry = malloc(sizeof *entry);
    if (!entry || !text)
        abort();
    pthread_mutex_lock(&lock);
    *entry = (kept){all, text};
    all = entry;
    pthread_mutex_unlock(&lock);
    return text;
}

const char *text_of(const char *format, ...) {
    char *text;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&text, format, values);
    va_end(values);
    return keep(length < 0 ? NULL : text);
}

static void record_log(kl_log_level level, const char *message, void *user) {
    (void)user;
    log_text =
        text_of("%s%s: %s\n", log_text, level == KL_LOG_WARNING ? "warning" : "note", message);
}

const char *logged(void) {
    return log_text;
}

void enter_scratch(void) {
    cr_assert(mkdtemp(scratch) && chdir(scratch) == 0);
    static const char *const settings[] = {"WISDOM",   "CACHE",    "CACHE_LIMIT",
                                           "CONFIG",   "GPU_NAME", "INCLUDE",
                                           "LOCATION", "STRICT",   "HOST_BUILD"};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        unsetenv(text_of("KERNEL_LAUNCHER_%s", settings[i]));
    setenv("XDG_CACHE_HOME", scratch, 1);
    /* Most tests count compiles, and link kernels that they never launch. */
    setenv("KERNEL_LAUNCHER_BACKGROUND", "off", 1);
    kl_configure_log(KL_LOG_DEBUG);
    kl_configure_log_callback(record_log, NULL);
}

void enter_scratch_with_background(void) {
    enter_scratch();
    unsetenv("KERNEL_LAUNCHER_BACKGROUND");
}

size_t cache_entries(void) {
    glob_t found;
    size_t count = glob("klgen/*.klbin", 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    (void)about;
    (void)kind;
    (void)walk;
    return remove(path);
}

void leave_scratch(void) {
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static const char *read_all(FILE *stream) {
    char *text = NULL;
    size_t capacity = 0;
    if (getdelim(&text, &capacity, '\0', stream) >= 0)
        return keep(text);
    free(text);
    return "";
}

const char *read_file(const char *path) {
    FILE *stream = fopen(path, "rb");
    cr_assert(stream, "cannot read %s", path);
    const char *text = read_all(stream);
    fclose(stream);
    return text;
}

void write_file(const char *path, const char *text) {
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        mkdir(text_of("%.*s", (int)(slash - path), path), 0777);
    FILE *stream = fopen(path, "wb");
    cr_assert(stream && fputs(text, stream) >= 0 && fclose(stream) == 0, "cannot write %s", path);
}

size_t occurrences(const char *text, const char *words) {
    size_t count = 0;
    for (; (text = strstr(text, words)); text++)
        count++;
    return count;
}

outcome shell(const char *command) {
    FILE *stream = popen(text_of("{ %s\n} 2>&1", command), "r");
    cr_assert(stream);
    const char *output = read_all(stream);
    int status = pclose(stream);
    return (outcome){WIFEXITED(status) ? WEXITSTATUS(status) : -1, output};
}

uint64_t random_below(uint64_t bound) {
    static _Thread_local uint64_t state = 0x853c49e6748fea9b;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state % bound;
}

bool keep_waiting(int round, const char *condition) {
    cr_assert(round < 12000, "waited in vain for %s", condition);
    usleep(5000);
    return true;
}
