/* The checksum of a capture's data. libkl writes it, and kltune checks it. */
#ifndef KLI_CHECKSUM_H
#define KLI_CHECKSUM_H

#include "base/hash.h"

/* The standard XXH128 of bytes that come in pieces, as xxhsum prints it. */
typedef struct kli_hasher kli_hasher;

/* NULL if out of memory. Reset it before each use. */
kli_hasher *kli_hasher_new(kli_arena *arena);
void kli_hasher_reset(kli_hasher *hasher);

/* Returns the hash of all pieces so far. */
kli_hash kli_hasher_add(kli_hasher *hasher, const void *bytes, size_t size);

#endif
