#include "hide_nvrtc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

static const char *_Atomic visible = "";
static atomic_size_t searches;

void hide_nvrtc(void) {
    visible = "?";
}

void hide_nvrtc_outside(const char *prefix) {
    visible = prefix;
}

size_t nvrtc_searches(void) {
    return searches;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
int stat(const char *path, struct stat *about) {
    bool is_nvrtc = strstr(path, "libnvrtc.so") != NULL;
    searches += is_nvrtc;
    if (!is_nvrtc || strncmp(path, visible, strlen(visible)) == 0)
        return fstatat(AT_FDCWD, path, about, 0);
    errno = ENOENT;
    return -1;
}
