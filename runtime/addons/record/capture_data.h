/* The data files of one capture, streamed through a fixed staging buffer. */
#ifndef KLI_CAPTURE_DATA_H
#define KLI_CAPTURE_DATA_H

#include "addons/instruments/instruments.h"
#include "addons/record/format/checksum.h"
#include "cuda/backend.h"

typedef struct kli_data_file {
    const char *name; /* NULL for data that is stored in chunks */
    size_t size, chunk_count;
    kli_hash *hashes; /* of the bytes up to the end of each chunk; or then of each by itself */
    bool is_shared;   /* it is a chunk, which other captures may use too */
    char checksum[KLI_HASH_TEXT_SIZE];
    struct kli_data_file *next;
} kli_data_file;

/* Set the first five fields. Every call runs in the stream's context, entered. */
typedef struct kli_data_store {
    kli_arena *arena;
    const kli_backend *backend;
    kl_stream stream;
    const char *folder, *stem;
    void *staging;
    kli_event copied[2];
    kli_hasher *hasher;
    kli_data_file *files;
} kli_data_store;

/* Stores the memory as it is after the stream's earlier work. Equal data gives the same file. */
kl_status kli_data_store_add(kli_data_store *store, const void *memory, size_t size,
                             const kli_data_file **file);

/* The same as a file for each chunk, named by its contents, of which those in `destination` are not
 * written again. So the launches of a program that carves one allocation share what they agree in.
 */
kl_status kli_data_store_add_chunks(kli_data_store *store, const char *destination,
                                    const void *memory, size_t size, const kli_data_file *earlier,
                                    const kli_data_file **file);

/* Even if this fails, `folder` is the store's from then on. */
kl_status kli_data_store_move(kli_data_store *store, const char *folder);
void kli_data_store_close(kli_data_store *store);
void kli_data_store_remove_files(const kli_data_store *store);

#endif
