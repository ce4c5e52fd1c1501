/* Finds NVRTC and the toolkit's headers on disk, without loading anything. */
#ifndef KLI_TOOLKIT_H
#define KLI_TOOLKIT_H

#include "base/arena.h"
#include "base/hash.h"

typedef struct kli_toolkit {
    const char *nvrtc;
    int major;
    const char *architecture;   /* that it was found for */
    kli_strings includes;       /* empty if there are no headers */
    const char *missing_header; /* one that a whole toolkit has; NULL if this is whole */
    kli_hash identity; /* of the library, the headers, and our stand-ins for standard headers */
    const struct kli_nvrtc *loaded; /* for nvrtc.c alone, under its lock */
} kli_toolkit;

enum {
    KLI_ANY_CUDA = 15
};

/* Of the toolkits that can serve at all, the first that is best at this is taken. */
typedef enum kli_toolkit_use {
    KLI_FOR_DEVICE, /* has its headers; then makes cubins for the architecture, and not only PTX */
    KLI_FOR_CUBINS, /* the same, the other way round */
    KLI_FOR_HEADERS /* has all its headers, even if the user named one that has only some */
} kli_toolkit_use;

/* `architecture` is "90", "100f", or "" for any. Found once, and never freed. */
kl_status kli_toolkit_find(kli_toolkit_use use, const char *architecture, int newest_major,
                           const kli_toolkit **toolkit);

bool kli_toolkit_includes(const kli_toolkit *toolkit, const char *header);

/* Of its NVRTC, as 12080 for 12.8. */
int kli_nvrtc_version(const kli_toolkit *toolkit);

/* Where that NVRTC has its companion library, if it is of that version. */
void kli_builtins_path(char *path, size_t size, const char *nvrtc, int major, int minor);

/* The first and the last CUDA that make cubins for it, as 1208 for 12.8. */
typedef struct kli_cuda_versions {
    int first, last;
} kli_cuda_versions;
kli_cuda_versions kli_cuda_versions_for(const char *architecture);

#endif
