/* Which memory a launch's arguments stand for. */
#ifndef KLI_CAPTURE_MEMORY_H
#define KLI_CAPTURE_MEMORY_H

#include "addons/record/capture_data.h"
#include "addons/record/watch.h"

/* Buffers that overlap share one region, so that they overlap in a replay too. */
typedef struct kli_region {
    const char *start, *end;
    bool is_carved; /* a large allocation, of which the launch may use only a part */
    const kli_data_file *before, *after;
} kli_region;

typedef struct kli_argument {
    kl_parameter parameter;
    const void *value;
    const char *start; /* this and the rest, of a pointer that is not NULL */
    size_t size;
    size_t before; /* the bytes of its allocation that precede it, if it has no length */
    kli_region *region;
    bool is_followed;  /* of a struct: so are all its pointers */
    size_t holder, at; /* of a pointer inside a struct: which argument has it, and where */
} kli_argument;

typedef struct kli_launch_memory {
    KLI_LIST(kli_argument) arguments; /* the kernel's, and then the pointers inside those */
    size_t own_count;
    KLI_LIST(kli_region) regions;
} kli_launch_memory;

/* In the call's context, entered. Refuses, by name, the arguments that cannot be replayed. */
kl_status kli_find_memory(kli_arena *arena, const kli_watched *launch, kli_launch_memory *memory);

/* Whether any aligned eight bytes point into an allocation. */
bool kli_holds_address(const kli_backend *backend, const void *bytes, size_t size);

#endif
