#ifndef KLTUNE_FOLDER_H
#define KLTUNE_FOLDER_H

#include "util.h"

/* The paths of the files whose names begin and end so, sorted. */
kli_strings list_files(kli_arena *arena, const char *folder, const char *prefix,
                       const char *suffix);

/* A new folder of this user's own, under TMPDIR. NULL if it cannot be made. */
const char *make_scratch_folder(void);

#endif
