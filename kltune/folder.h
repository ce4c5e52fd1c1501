#ifndef KLTUNE_FOLDER_H
#define KLTUNE_FOLDER_H

#include "util.h"

/* The paths of the files whose names begin and end so, sorted. */
kli_strings list_files(kli_arena *arena, const char *folder, const char *prefix,
                       const char *suffix);

#endif
