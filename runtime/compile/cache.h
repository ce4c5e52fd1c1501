/* Compiled binaries on disk. Any number of processes and hosts may share a folder: there are no
 * locks, entries appear by rename, and whatever cannot be read whole is a miss. */
#ifndef KLI_CACHE_H
#define KLI_CACHE_H

#include "compile/program.h"

/* `compiler` is what the backend identifies it as. */
kli_hash kli_cache_key(const kli_program *program, kli_hash compiler);

/* On a hit, the image lives in `arena`. */
bool kli_cache_load(kli_arena *arena, kli_hash key, kli_image *image);

/* Never fails: a cache that cannot be written warns once. */
void kli_cache_store(kli_hash key, const kli_image *image);

/* Counts a new entry against the limit, and removes the least recently used past it. */
void kli_cache_account(const char *folder, size_t entry_size, uint64_t limit);

#define KLI_CACHE_SUFFIX ".klbin"

#endif
