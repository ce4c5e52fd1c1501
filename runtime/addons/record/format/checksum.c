#include "addons/record/format/checksum.h"

#ifdef __clang_analyzer__
#define XXH_STATIC_LINKING_ONLY
#else
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

struct kli_hasher {
    XXH3_state_t state;
};

kli_hasher *kli_hasher_new(kli_arena *arena) {
    const size_t alignment = _Alignof(kli_hasher);
    char *bytes = kli_alloc(arena, 1, sizeof(kli_hasher) + alignment);
    return bytes ? (kli_hasher *)(bytes + -(uintptr_t)bytes % alignment) : NULL;
}

void kli_hasher_reset(kli_hasher *hasher) {
    XXH3_128bits_reset(&hasher->state);
}

kli_hash kli_hasher_add(kli_hasher *hasher, const void *bytes, size_t size) {
    XXH3_128bits_update(&hasher->state, bytes, size);
    XXH128_hash_t hash = XXH3_128bits_digest(&hasher->state);
    return (kli_hash){hash.low64, hash.high64};
}
