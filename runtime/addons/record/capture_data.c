#include "addons/record/capture_data.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "addons/record/format/format.h"
#include "base/file.h"

/* Small enough to be hashed and written while it is in the processor's cache. */
enum {
    CHUNK = 1 << 20
};

typedef struct pass {
    kli_data_store *store;
    const char *memory;
    size_t size, chunks;
    bool hashes_each; /* chunk by itself */
} pass;

static size_t chunk_size(const pass *p, size_t chunk) {
    return chunk + 1 < p->chunks ? CHUNK : p->size - chunk * CHUNK;
}

static char *staged(const pass *p, size_t chunk) {
    return (char *)p->store->staging + chunk % 2 * CHUNK;
}

static kl_status request(const pass *p, size_t chunk) {
    kli_data_store *store = p->store;
    if (chunk_size(p, chunk))
        KLI_TRY(store->backend->copy(staged(p, chunk), p->memory + chunk * CHUNK,
                                     chunk_size(p, chunk), store->stream));
    return kli_instruments_of(store->backend)->mark(&store->copied[chunk % 2], store->stream);
}

/* The next chunk is copied while the caller uses this one. */
static kl_status receive(const pass *p, size_t chunk, kli_hash *hash) {
    kli_data_store *store = p->store;
    if (chunk == 0 || p->hashes_each)
        kli_hasher_reset(store->hasher);
    if (chunk == 0)
        KLI_TRY(request(p, 0));
    if (chunk + 1 < p->chunks)
        KLI_TRY(request(p, chunk + 1));
    double unused;
    KLI_TRY(kli_instruments_of(store->backend)
                ->elapsed(store->copied[chunk % 2], store->copied[chunk % 2], &unused));
    *hash = kli_hasher_add(store->hasher, staged(p, chunk), chunk_size(p, chunk));
    return KL_OK;
}

static const kli_data_file *of_size(const kli_data_file *file, size_t size) {
    while (file && (file->size != size || file->is_shared))
        file = file->next;
    return file;
}

/* Reads only as far as some earlier file agrees. */
static kl_status find_equal(const pass *p, const kli_data_file **equal) {
    *equal = of_size(p->store->files, p->size);
    for (size_t chunk = 0; *equal && chunk < p->chunks; chunk++) {
        kli_hash hash;
        KLI_TRY(receive(p, chunk, &hash));
        while (*equal && !kli_hash_equal((*equal)->hashes[chunk], hash))
            *equal = of_size((*equal)->next, p->size);
    }
    return KL_OK;
}

/* Writing past this limit would end the program with a signal. */
static kl_status check_size(size_t size, const char *path) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur)
        return KL_OK;
    errno = EFBIG;
    return kli_cannot("write", path);
}

static kl_status write_chunks(const pass *p, int descriptor, const char *path,
                              kli_data_file *file) {
    KLI_TRY(check_size(p->size, path));
    for (size_t chunk = 0; chunk < p->chunks; chunk++) {
        KLI_TRY(receive(p, chunk, &file->hashes[chunk]));
        if (!kli_write_all(descriptor, staged(p, chunk), chunk_size(p, chunk)))
            return kli_cannot("write", path);
    }
    kli_hash_print(file->hashes[p->chunks - 1], file->checksum);
    return KL_OK;
}

static kl_status write_file(const pass *p) {
    kli_data_store *store = p->store;
    const char *unique = kli_unique_name(store->arena, "_");
    kli_data_file *file = KLI_NEW(store->arena, kli_data_file, 1);
    KLI_NEED(unique && file);
    *file = (kli_data_file){.name = kli_format(store->arena, "%s%s.bin", store->stem, unique),
                            .size = p->size,
                            .hashes = KLI_NEW(store->arena, kli_hash, p->chunks),
                            .next = store->files};
    KLI_NEED(file->name && file->hashes);
    const char *path = kli_path_join(store->arena, store->folder, file->name);
    KLI_NEED(path);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return kli_cannot("write", path);
    store->files = file;
    kl_status status = write_chunks(p, descriptor, path, file);
    return close(descriptor) != 0 && status == KL_OK ? kli_cannot("write", path) : status;
}

static kl_status begin_pass(kli_data_store *store, const void *memory, size_t size, pass *p) {
    *p = (pass){store, memory, size, .chunks = size ? (size - 1) / CHUNK + 1 : 1};
    if (store->staging)
        return KL_OK;
    KLI_NEED(store->hasher = kli_hasher_new(store->arena));
    return kli_instruments_of(store->backend)->allocate_pinned(&store->staging, 2 * (size_t)CHUNK);
}

static kl_status write_chunk(const pass *p, const char *destination, size_t chunk, kli_hash hash) {
    kli_data_store *store = p->store;
    char checksum[KLI_HASH_TEXT_SIZE];
    kli_hash_print(hash, checksum);
    const char *name = kli_format(store->arena, KLI_CHUNK_FILE, checksum);
    const char *published = name ? kli_path_join(store->arena, destination, name) : NULL;
    const char *path = name ? kli_path_join(store->arena, store->folder, name) : NULL;
    kli_data_file *file = KLI_NEW(store->arena, kli_data_file, 1);
    KLI_NEED(published && path && file);
    if (kli_is_file(published) || kli_is_file(path))
        return KL_OK;
    KLI_TRY(check_size(CHUNK, path));
    *file = (kli_data_file){.name = name, .is_shared = true, .next = store->files};
    store->files = file;
    return kli_replace_file(path, staged(p, chunk), chunk_size(p, chunk));
}

kl_status kli_data_store_add_chunks(kli_data_store *store, const char *destination,
                                    const void *memory, size_t size, const kli_data_file *earlier,
                                    const kli_data_file **file) {
    pass p;
    KLI_TRY(begin_pass(store, memory, size, &p));
    p.hashes_each = true;
    kli_data_file *own = KLI_NEW(store->arena, kli_data_file, 1);
    KLI_NEED(own && (own->hashes = KLI_NEW(store->arena, kli_hash, p.chunks)));
    own->size = size;
    own->chunk_count = p.chunks;
    bool is_same = earlier != NULL;
    for (size_t chunk = 0; chunk < p.chunks; chunk++) {
        KLI_TRY(receive(&p, chunk, &own->hashes[chunk]));
        if (earlier && kli_hash_equal(earlier->hashes[chunk], own->hashes[chunk]))
            continue;
        is_same = false;
        KLI_TRY(write_chunk(&p, destination, chunk, own->hashes[chunk]));
    }
    *file = is_same ? earlier : own;
    return KL_OK;
}

kl_status kli_data_store_add(kli_data_store *store, const void *memory, size_t size,
                             const kli_data_file **file) {
    pass p;
    KLI_TRY(begin_pass(store, memory, size, &p));
    KLI_TRY(find_equal(&p, file));
    if (*file)
        return KL_OK;
    KLI_TRY(write_file(&p));
    *file = store->files;
    return KL_OK;
}

kl_status kli_data_store_move(kli_data_store *store, const char *folder) {
    const char *before = store->folder;
    store->folder = folder;
    for (const kli_data_file *file = store->files; file; file = file->next) {
        const char *from = kli_path_join(store->arena, before, file->name);
        const char *to = kli_path_join(store->arena, folder, file->name);
        KLI_NEED(from && to);
        if (rename(from, to) != 0)
            return kli_cannot("write", to);
    }
    return KL_OK;
}

void kli_data_store_close(kli_data_store *store) {
    if (!store->staging)
        return;
    store->backend->wait(store->stream);
    kli_instruments_of(store->backend)->release_pinned(store->staging);
    for (size_t i = 0; i < KLI_COUNT(store->copied); i++)
        if (store->copied[i])
            kli_instruments_of(store->backend)->drop_event(store->copied[i]);
}

void kli_data_store_remove_files(const kli_data_store *store) {
    for (const kli_data_file *file = store->files; file; file = file->next) {
        char path[PATH_MAX];
        if (!file->is_shared &&
            snprintf(path, sizeof path, "%s/%s", store->folder, file->name) < (int)sizeof path)
            unlink(path);
    }
}
