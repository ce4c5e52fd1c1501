/* From a shared object to results: loading, memory, and running a grid. */
#ifndef KLI_HOST_RUN_H
#define KLI_HOST_RUN_H

#include <stdatomic.h>

#include "addons/host/compile.h"
#include "addons/host/kl_contract.h"

enum {
    KLI_HOST_MOST_THREADS = 1024,
    KLI_HOST_BLOCKS_PER_CORE = 8,
    KLI_HOST_MOST_SHARED = 227 << 10
};

/* module.c */

/* It is both the kli_module and the kl_function. */
typedef struct kli_host_module {
    kli_arena arena;
    int file;
    void *library;
    const kli_entry_table *entry;
    int max_threads;
    size_t static_shared;
    atomic_int dynamic_limit, carveout;
    bool is_sanitized;
    kli_elf_symbols thread_locals; /* of a sanitized one; without names */
    kli_elf_symbols pointers;      /* to the variables that it shares */
    struct kli_host_module *next;
} kli_host_module;

kl_status kli_host_load(const kli_image *image, kli_module *module, kl_function *function);
void kli_host_unload(kli_module module);
kl_status kli_host_find_symbol(kli_module module, const char *name, void **address, size_t *size);

/* False for a GPU's function that the program has wrapped. */
bool kli_host_has_loaded(kl_function function);

/* Has the sanitizer watch the gaps between this system thread's shared variables, or stop. */
void kli_host_guard_shared(const kli_host_module *module, bool is_guarded);

/* memory.c */

kl_status kli_host_allocate(void **pointer, size_t size);
kl_status kli_host_release(void *pointer);
bool kli_host_find_allocation(const void *pointer, const char **start, size_t *size);

/* Has the sanitizer watch the margins of all allocations, which may be older than it. */
void kli_host_guard_allocations(void);

/* pool.c */

typedef struct kli_job {
    const kli_host_module *module;
    const kl_shape *shape;
    const void *const *args;
    uint64_t blocks, batch;
    _Atomic uint64_t next_block;
    uint64_t arrived, finished, round; /* of a cooperative grid's barrier, under the pool's lock */
    _Atomic kl_status status;
    char message[1024];
    atomic_bool has_warning, has_all_workers;
    kli_place warning;
} kli_job;

kl_status kli_host_launch(const kli_context_ref *ref, kl_function function, const kl_shape *shape,
                          const kli_launch_extras *extras, kl_stream stream,
                          const void *const *args);
int kli_host_cores(void);

/* Returns once no launch is running. */
void kli_host_drain(void);

/* The first failure is the launch's. Blocks that have not begun never do. */
KLI_PRINTF(3) void kli_job_fail(kli_job *job, kl_status status, const char *format, ...);

/* Waits for every block of a cooperative grid. False if one has ended or failed instead. */
bool kli_job_meet(kli_job *job);

/* A block spins, perhaps on one that has not begun. If a GPU would run them all at once, so do we.
 */
void kli_job_spin(kli_job *job);

/* block.c */

/* What a system thread needs to run blocks. Never freed. */
typedef struct kli_runner kli_runner;

/* NULL if out of memory. */
kli_runner *kli_runner_create(void);
void kli_runner_begin(kli_runner *runner, kli_job *job);
void kli_runner_run(kli_runner *runner, uint64_t first_block, uint64_t end);
void kli_runner_end(kli_runner *runner);

#endif
