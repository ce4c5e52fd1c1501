/* Finds NVRTC and the toolkit's headers on disk, without loading anything. */
#ifndef KLI_TOOLKIT_H
#define KLI_TOOLKIT_H

#include "base/arena.h"
#include "base/hash.h"
#include "kl/spec.h"

typedef struct kli_toolkit {
    const char *nvrtc;
    kli_strings includes; /* empty if there are no headers */
    kli_hash identity;    /* of the library, the headers, and our stand-ins for standard headers */
} kli_toolkit;

enum {
    KLI_ANY_CUDA = 15
};

/* The first NVRTC whose major version is at most `newest_major`. Found once, and never freed. */
kl_status kli_toolkit_find(int newest_major, const kli_toolkit **toolkit);

/* Stand-ins for the standard headers, which NVRTC lacks: the files of templates/shims. */
extern const kl_source kli_shims[];

/* NULL if there is none of that name. */
const kl_source *kli_find_shim(const char *name);

/* Whether the compiler gets this header from us or from the toolkit, so that it is not embedded. */
bool kli_is_library_header(const char *spelling);

bool kli_toolkit_has_header(const char *name);

/* By its name alone. */
bool kli_is_toolkit_header(const char *spelling);

#endif
