/* Whole files and their paths. */
#ifndef KLI_FILE_H
#define KLI_FILE_H

#include "base/arena.h"

/* The bytes are followed by a NUL. A file of over `limit` bytes is refused unread. */
kl_status kli_read_file(kli_arena *arena, const char *path, size_t limit, char **bytes,
                        size_t *size);

/* The same, then kli_clean_text. Refuses NUL bytes. */
kl_status kli_read_text(kli_arena *arena, const char *path, size_t limit, char **text);

/* Drops a byte-order mark, and ends every line with \n alone. */
void kli_clean_text(char *text);

/* Readers see the old file or the new one, on any host that shares the folder. */
kl_status kli_replace_file(const char *path, const void *bytes, size_t size);
#define KLI_TEMPORARY_MARK ".tmp-"

/* The same with `rename`. With `link`, it fails if the file exists, on NFS too. */
kl_status kli_publish_file(const char *path, const void *bytes, size_t size,
                           int (*move)(const char *, const char *));

bool kli_write_all(int file, const void *data, size_t size);

/* Fails with "cannot ACTION PATH" and errno's cause. */
kl_status kli_cannot(const char *action, const char *path);

kl_status kli_make_folders(const char *path, unsigned mode);
bool kli_is_file(const char *path);

/* NULL if out of memory. An absolute `name` stands alone. */
const char *kli_path_join(kli_arena *arena, const char *folder, const char *name);
const char *kli_path_folder(kli_arena *arena, const char *path);
const char *kli_path_name(const char *path);

/* FOLDER/STEM.ext, unless there is only a STEM.EXT or a STEM.Ext. NULL if out of memory. */
const char *kli_path_with_extension(kli_arena *arena, const char *folder, const char *stem,
                                    const char *extension);

/* The prefix, and digits that no other process on any host picks. */
const char *kli_unique_name(kli_arena *arena, const char *prefix);

/* How a tuning key is spelled in the names of files. */
const char *kli_file_stem(kli_arena *arena, const char *key);

#endif
