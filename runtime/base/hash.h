/* 128-bit hashes, wide enough to stand for what they hash. */
#ifndef KLI_HASH_H
#define KLI_HASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"

typedef struct kli_hash {
    uint64_t low, high;
} kli_hash;

enum {
    KLI_HASH_TEXT_SIZE = 33
};

/* Each call is one item: "ab", "c" and "a", "bc" differ. Start from a zeroed hash. */
void kli_hash_add(kli_hash *hash, const void *bytes, size_t size);
void kli_hash_add_string(kli_hash *hash, const char *string);
void kli_hash_add_strings(kli_hash *hash, const char *const *strings);
void kli_hash_add_number(kli_hash *hash, uint64_t number);
void kli_hash_print(kli_hash hash, char text[KLI_HASH_TEXT_SIZE]);

static inline bool kli_hash_equal(kli_hash a, kli_hash b) {
    return a.low == b.low && a.high == b.high;
}

static inline uint64_t kli_hash_name(const char *name) {
    kli_hash hash = {0};
    kli_hash_add_string(&hash, name);
    return hash.low;
}

#endif
