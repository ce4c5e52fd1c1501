#include "compile/image.h"

/* Followed by the image, the parameter sizes, and the lowered names with their NULs. */
typedef struct header {
    kli_hash checksum; /* of the key, and of all that follows */
    uint64_t image_size, parameter_count;
} header;

static kli_hash checksum(kli_hash key, const char *bytes, size_t size) {
    kli_hash_add(&key, bytes + sizeof key, size - sizeof key);
    return key;
}

bool kli_image_decode(kli_arena *arena, const char *bytes, size_t size, kli_hash key,
                      kli_image *image) {
    header head = {0};
    memcpy(&head, bytes, size < sizeof head ? size : sizeof head);
    size_t sizes_length = head.parameter_count * sizeof(uint32_t);
    if (head.image_size > size || head.parameter_count > size ||
        sizeof head + head.image_size + sizes_length > size ||
        !kli_hash_equal(head.checksum, checksum(key, bytes, size)))
        return false;
    const char *at = bytes + sizeof head + head.image_size;
    *image = (kli_image){.bytes = bytes + sizeof head,
                         .size = head.image_size,
                         .parameter_sizes = {(uint32_t *)kli_strndup(arena, at, sizes_length),
                                             head.parameter_count, 0}};
    for (at += sizes_length; at < bytes + size; at += strlen(at) + 1)
        if (!KLI_PUSH(arena, image->lowered_names, at))
            return false;
    return image->parameter_sizes.items != NULL;
}

kl_status kli_image_encode(const kli_image *image, kli_hash key, kli_text *bytes) {
    header head = {.image_size = image->size, .parameter_count = image->parameter_sizes.count};
    kli_text_append(bytes, (const char *)&head, sizeof head);
    kli_text_append(bytes, image->bytes, image->size);
    KLI_EACH (size, image->parameter_sizes)
        kli_text_append(bytes, (const char *)size, sizeof *size);
    KLI_EACH (name, image->lowered_names)
        kli_text_append(bytes, *name, strlen(*name) + 1);
    KLI_NEED(!bytes->failed);
    head.checksum = checksum(key, bytes->bytes, bytes->length);
    memcpy(bytes->bytes, &head.checksum, sizeof head.checksum);
    return KL_OK;
}
