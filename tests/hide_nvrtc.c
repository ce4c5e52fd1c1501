#include "hide_nvrtc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

static atomic_bool is_hidden;
static atomic_size_t searches;

void hide_nvrtc(void) {
    is_hidden = true;
}

size_t nvrtc_searches(void) {
    return searches;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
int stat(const char *path, struct stat *about) {
    bool is_nvrtc = strstr(path, "libnvrtc.so") != NULL;
    searches += is_nvrtc;
    if (!is_nvrtc || !is_hidden)
        return fstatat(AT_FDCWD, path, about, 0);
    errno = ENOENT;
    return -1;
}
