/* Which code is current, as klgen tells it from the specs. */
#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "child.h"
#include "diagnostics.h"
#include "wisdom/wisdom.h"

/* The one that was installed with this program knows its fingerprints. */
static const char *find_klgen(void) {
    char own[PATH_MAX];
    const char *beside = realpath("/proc/self/exe", own) ? path_in(folder_of(own), "klgen") : "";
    return kli_is_file(beside) ? beside : "klgen";
}

json_t *read_specs(const kli_strings *paths, const kli_strings *options) {
    if (!paths->count)
        return NULL;
    kli_strings call = {0};
    PUSH(call, find_klgen());
    PUSH(call, "list");
    PUSH(call, "--json");
    EACH (option, *options)
        PUSH(call, *option);
    EACH (path, *paths)
        PUSH(call, **path == '-' ? FORMAT("./%s", *path) : *path);
    int output = memfd_create("kernels", 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    pid_t pid;
    errno = posix_spawnp(&pid, call.items[0], &actions, NULL, (char **)call.items, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (errno)
        FATAL((place){0}, "cannot run klgen, which reads the spec: %s", strerror(errno));
    bool has_run = await_process(pid) == 0 && lseek(output, 0, SEEK_SET) == 0;
    json_t *kernels = has_run ? json_loadfd(output, 0, NULL) : NULL;
    close(output);
    if (!kli_string_at(json_array_get(kernels, 0), "fingerprint"))
        FATAL((place){0}, "klgen finds no kernel in '%s', so nothing is changed",
              joined(paths, "' or '"));
    return kernels;
}

static bool has_text(const json_t *kernel, const char *key, const char *text) {
    const char *own = kli_string_at(kernel, key);
    return own && text && kli_equal(own, text);
}

/* Any file may be of a kernel whose key is computed. Then only its records tell. */
static bool belongs_to(const wisdom_file *f, const json_t *kernel) {
    bool is_its = has_text(kernel, "key", kli_string_at(f->header, "key"));
    EACH (line, f->lines)
        is_its |= line->record && json_is_true(json_object_get(kernel, "key_is_computed")) &&
                  has_text(kernel, "fingerprint", line->facts.fingerprint);
    return is_its;
}

json_t *kernels_of_file(const wisdom_file *f, const json_t *kernels) {
    json_t *own = must(json_array());
    for (size_t i = 0; i < json_array_size(kernels); i++)
        if (belongs_to(f, json_array_get(kernels, i)))
            must(kli_json_append(own, json_incref(json_array_get(kernels, i))));
    return own;
}

bool is_of_other_code(const json_t *kernels, const kli_record *record) {
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        const json_t *kernel = json_array_get(kernels, i);
        if (record->fingerprint
                ? has_text(kernel, "fingerprint", record->fingerprint)
                : !record->source_hash || has_text(kernel, "source_hash", record->source_hash))
            return false;
    }
    return json_array_size(kernels) > 0;
}

bool is_of_same_source(const json_t *kernels, const kli_record *record) {
    for (size_t i = 0; i < json_array_size(kernels); i++)
        if (has_text(json_array_get(kernels, i), "source_hash", record->source_hash))
            return true;
    return false;
}
