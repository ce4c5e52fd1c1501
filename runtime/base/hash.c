#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

#ifdef __clang_analyzer__
#define XXH_STATIC_LINKING_ONLY
#else
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

KLI_APART void kli_hash_add(kli_hash *hash, const void *bytes, size_t size) {
    XXH128_hash_t item = XXH3_128bits_withSeed(bytes, size, hash->low);
    *hash = (kli_hash){item.low64 ^ hash->high, item.high64 + hash->low};
}

void kli_hash_add_string(kli_hash *hash, const char *string) {
    kli_hash_add(hash, string ? string : "", string ? strlen(string) + 1 : 0);
}

void kli_hash_add_strings(kli_hash *hash, const char *const *strings) {
    while (strings && *strings)
        kli_hash_add_string(hash, *strings++);
    kli_hash_add_string(hash, NULL);
}

void kli_hash_add_number(kli_hash *hash, uint64_t number) {
    kli_hash_add(hash, &number, sizeof number);
}

void kli_hash_print(kli_hash hash, char text[KLI_HASH_TEXT_SIZE]) {
    snprintf(text, KLI_HASH_TEXT_SIZE, "%016" PRIx64 "%016" PRIx64, hash.high, hash.low);
}
