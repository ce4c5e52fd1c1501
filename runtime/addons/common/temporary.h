/* Temporary folders that do not outlast a kill. The name of one tells the machine that made it, and
 * its maker holds a lock inside, so a later process can tell which are abandoned. */
#ifndef KLI_TEMPORARY_H
#define KLI_TEMPORARY_H

#include <limits.h>

#include "base/arena.h"

typedef struct kli_temporary {
    char path[PATH_MAX]; /* empty if there is none */
    int lock;            /* it is in use while any process has this open */
} kli_temporary;

/* TMPDIR, if that is an absolute path. */
const char *kli_temporary_parent(kli_arena *arena);

/* Sweeps `parent` first. The prefix begins with "kl". On failure errno has the cause. */
bool kli_temporary_create(kli_temporary *folder, const char *parent, const char *prefix,
                          unsigned mode);

/* With all that it holds. Does nothing if there is none. */
void kli_temporary_remove(kli_temporary *folder);

/* Removes the abandoned ones that this user made on this machine. */
void kli_temporary_sweep(const char *parent);

/* As kli_publish_file, with the draft in this folder, which is on the file system of `path`. */
kl_status kli_temporary_publish(const kli_temporary *folder, const char *path, const char *text,
                                int (*move)(const char *, const char *));

#endif
