/* What libkl and a kernel compiled for the host know of each other. Both include this file, and a
 * change to it misses the cache. */
#ifndef KLI_CONTRACT_H
#define KLI_CONTRACT_H

typedef enum kli_wait_kind {
    KLI_WAIT_BLOCK, /* gives how many threads brought a value other than 0 */
    KLI_WAIT_GRID,
    KLI_WAIT_TILE, /* of `key` threads: several whole warps */
    KLI_WAIT_WARP, /* for the lanes in the mask `key`; gives those that came, and their values */
    KLI_WAIT_STEP, /* for the lanes that are behind position `key`; gives those that are at it */
    KLI_WAIT_SPIN  /* lets all other threads run */
} kli_wait_kind;

/* A call in the kernel's source. */
typedef struct kli_place {
    const char *name, *file;
    int line;
} kli_place;

typedef struct kli_wait {
    kli_wait_kind kind;
    unsigned key;
    unsigned long long value;
    kli_place place;
    unsigned result;
    const unsigned long long *values; /* by lane; valid until this thread waits again */
} kli_wait;

/* `thread` counts within the block, x first. */
typedef struct kli_block {
    unsigned index[3], size[3], grid[3];
    unsigned shared_size, is_cooperative;
    void *shared; /* the same for every block that a system thread runs */
    const void *const *args;
    void (*wait)(struct kli_block *block, unsigned thread, kli_wait *wait);
    /* Ends the launch, and does not return. The place's name says what went wrong. */
    void (*fail)(struct kli_block *block, unsigned thread, const kli_place *place);
    /* The launch logs this, unless it has a warning already: then it returns 0. */
    int (*warn)(struct kli_block *block, const kli_place *place);
} kli_block;

typedef struct kli_variable {
    const char *name;
    const volatile void *address;
    unsigned long size;
} kli_variable;

/* The module's `kli_entry`. Its `kli_parameters` is an array of each parameter's size, then 0. */
typedef struct kli_entry_table {
    /* Runs the block's threads from `first` on, and stops after one that had to wait. */
    void (*run)(kli_block *block, unsigned first);
    const kli_variable *variables;
} kli_entry_table;

#endif
