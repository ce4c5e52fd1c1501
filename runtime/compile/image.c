#include "compile/image.h"

static const char magic[8] = "klbin 1";

/* Followed by the image, the parameter sizes, and the lowered names with their NULs. */
typedef struct header {
    kli_hash checksum; /* of all that follows it */
    kli_hash key;
    char magic[8];
    uint64_t image_size, parameter_count, name_count;
} header;

static kli_hash checksum(const char *bytes, size_t size) {
    kli_hash hash = {0};
    kli_hash_add(&hash, bytes + sizeof hash, size - sizeof hash);
    return hash;
}

bool kli_image_decode(kli_arena *arena, const char *bytes, size_t size, kli_hash key,
                      kli_image *image) {
    header head;
    if (size < sizeof head)
        return false;
    memcpy(&head, bytes, sizeof head);
    size_t rest = size - sizeof head;
    if (memcmp(head.magic, magic, sizeof magic) != 0 || !kli_hash_equal(head.key, key) ||
        !kli_hash_equal(head.checksum, checksum(bytes, size)) || head.image_size > rest ||
        head.parameter_count > (rest - head.image_size) / sizeof(uint32_t))
        return false;
    *image = (kli_image){.bytes = bytes + sizeof head, .size = head.image_size};
    const char *at = bytes + sizeof head + head.image_size;
    for (size_t i = 0; i < head.parameter_count; i++, at += sizeof(uint32_t)) {
        uint32_t parameter_size;
        memcpy(&parameter_size, at, sizeof parameter_size);
        if (!KLI_PUSH(arena, image->parameter_sizes, parameter_size))
            return false;
    }
    for (; at < bytes + size; at += strlen(at) + 1)
        if (!KLI_PUSH(arena, image->lowered_names, at))
            return false;
    return image->lowered_names.count == head.name_count;
}

kl_status kli_image_encode(const kli_image *image, kli_hash key, kli_text *bytes) {
    header head = {.key = key,
                   .image_size = image->size,
                   .parameter_count = image->parameter_sizes.count,
                   .name_count = image->lowered_names.count};
    memcpy(head.magic, magic, sizeof magic);
    kli_text_append(bytes, (const char *)&head, sizeof head);
    kli_text_append(bytes, image->bytes, image->size);
    KLI_EACH (size, image->parameter_sizes)
        kli_text_append(bytes, (const char *)size, sizeof *size);
    KLI_EACH (name, image->lowered_names)
        kli_text_append(bytes, *name, strlen(*name) + 1);
    KLI_NEED(!bytes->failed);
    head.checksum = checksum(bytes->bytes, bytes->length);
    memcpy(bytes->bytes, &head.checksum, sizeof head.checksum);
    return KL_OK;
}
