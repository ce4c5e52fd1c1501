#include <sys/stat.h>
#include <zlib.h>

#include "addons/record/format/checksum.h"
#include "base/file.h"
#include "capture/capture.h"

enum {
    PIECE = 4 << 20
};

typedef struct source {
    const char *path;
    gzFile compressed;
    FILE *plain; /* zlib would take data that happens to start like gzip for gzip */
} source;

static kl_status next_piece(const source *s, void *bytes, size_t *size) {
    if (s->plain) {
        *size = feof(s->plain) || ferror(s->plain) ? 0 : fread(bytes, 1, PIECE, s->plain);
        return ferror(s->plain) ? kli_cannot("read", s->path) : KL_OK;
    }
    int error;
    *size = gzfread(bytes, 1, PIECE, s->compressed);
    const char *cause = gzerror(s->compressed, &error);
    return error == Z_OK ? KL_OK : BAD_FILE("%s", cause);
}

static kl_status pass_on(kli_arena *arena, const source *s, const data_file *file, size_t most,
                         data_sink sink, void *user, size_t *total) {
    void *bytes = must(kli_alloc(arena, PIECE, 1));
    kli_hasher *hasher = must(kli_hasher_new(arena));
    kli_hasher_reset(hasher);
    char checksum[KLI_HASH_TEXT_SIZE];
    *total = 0;
    for (size_t size = 1; size; *total += size) {
        KLI_TRY(next_piece(s, bytes, &size));
        if (size > most - *total)
            return BAD_FILE("%s has more than the %zu bytes that the capture expects", s->path,
                            most);
        kli_hash_print(kli_hasher_add(hasher, bytes, size), checksum);
        if (sink && size)
            KLI_TRY(sink(bytes, *total, size, user));
    }
    if (file->checksum && !kli_equal(file->checksum, checksum))
        return BAD_FILE("%s is damaged: its checksum is not the capture's", s->path);
    return KL_OK;
}

static kl_status read_up_to(const data_file *file, size_t most, data_sink sink, void *user,
                            size_t *total) {
    source s = {.path = file->path};
    if (has_extension(file->path, ".gz") ? !(s.compressed = gzopen(s.path, "rbe"))
                                         : !(s.plain = fopen(s.path, "rbe")))
        return kli_cannot("read", s.path);
    kli_arena arena = {0};
    kl_status status = pass_on(&arena, &s, file, most, sink, user, total);
    kli_arena_free(&arena);
    if (s.plain)
        fclose(s.plain);
    else
        gzclose(s.compressed);
    return status;
}

kl_status data_size(const data_file *file, size_t *size) {
    *size = 0;
    EACH (chunk, file->chunks) {
        size_t own;
        KLI_TRY(data_size(chunk, &own));
        *size += own;
    }
    if (file->chunks.count)
        return KL_OK;
    struct stat about;
    if (stat(file->path, &about) != 0)
        return kli_cannot("read", file->path);
    if (!S_ISREG(about.st_mode))
        return BAD_FILE("cannot read %s: it is not a regular file", file->path);
    *size = (size_t)about.st_size;
    return has_extension(file->path, ".gz") ? read_up_to(file, PTRDIFF_MAX, NULL, NULL, size)
                                            : KL_OK;
}

typedef struct shifted {
    data_sink sink;
    void *user;
    size_t offset;
} shifted;

static kl_status shift(const void *bytes, size_t offset, size_t size, void *user) {
    const shifted *s = user;
    return s->sink(bytes, s->offset + offset, size, s->user);
}

kl_status read_data(const data_file *file, size_t size, data_sink sink, void *user) {
    return read_data_from(file, size, 0, sink, user);
}

kl_status read_data_from(const data_file *file, size_t size, size_t offset, data_sink sink,
                         void *user) {
    size_t total = 0;
    EACH (chunk, file->chunks) {
        size_t own;
        KLI_TRY(data_size(chunk, &own));
        if (total + own > offset || own > size - total)
            KLI_TRY(read_up_to(chunk, size - total, sink ? shift : NULL,
                               &(shifted){sink, user, total}, &own));
        total += own;
    }
    if (!file->chunks.count)
        KLI_TRY(read_up_to(file, size, sink, user, &total));
    if (total != size)
        return BAD_FILE("%s has %zu bytes, and the capture expects %zu", file->path, total, size);
    return KL_OK;
}
