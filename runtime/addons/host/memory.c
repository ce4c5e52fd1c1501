/* Memory whose bounds are known, for captures and for the sanitizer. */
#include <search.h>
#include <stdlib.h>

#include "addons/host/fiber.h"
#include "addons/host/run.h"
#include "base/lock.h"

enum {
    /* Before and after each allocation. It is also the alignment that cudaMalloc gives. */
    MARGIN = 256
};

typedef struct allocation {
    char *start;
    size_t size;
} allocation;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;

/* Ranges that overlap are equal. */
static int compare(const void *left, const void *right) {
    const allocation *a = left;
    const allocation *b = right;
    if ((uintptr_t)a->start + a->size <= (uintptr_t)b->start)
        return -1;
    return (uintptr_t)b->start + b->size <= (uintptr_t)a->start;
}

static allocation *find(const void *pointer) {
    allocation *const *found = tfind(&(allocation){(char *)pointer, 1}, &tree, compare);
    return found ? *found : NULL;
}

static void guard(const allocation *a) {
    const kli_sanitizer *asan = kli_asan;
    if (!asan)
        return;
    asan->poison(a->start - MARGIN, MARGIN);
    asan->poison(a->start + a->size, MARGIN);
}

static void guard_node(const void *node, VISIT visit, int depth) {
    (void)depth;
    if (visit == postorder || visit == leaf)
        guard(*(allocation *const *)node);
}

void kli_host_guard_allocations(void) {
    KLI_HOLD(&lock);
    twalk(tree, guard_node);
}

kl_status kli_host_allocate(void **pointer, size_t size) {
    void *memory = NULL;
    allocation *a = malloc(sizeof *a);
    bool is_added = false;
    size = size ? size : 1;
    if (a && size < PTRDIFF_MAX / 2 &&
        posix_memalign(&memory, MARGIN, MARGIN + size + MARGIN) == 0) {
        *a = (allocation){(char *)memory + MARGIN, size};
        KLI_HOLD(&lock);
        if ((is_added = tsearch(a, &tree, compare) != NULL))
            guard(a);
    }
    if (!is_added) {
        free(memory);
        free(a);
        return KLI_FAIL(KL_ERROR_MEMORY, "cannot allocate %zu bytes of host memory", size);
    }
    *pointer = a->start;
    return KL_OK;
}

kl_status kli_host_release(void *pointer) {
    KLI_HOLD(&lock);
    allocation *a = find(pointer);
    if (!a || a->start != pointer)
        return KLI_FAIL(KL_ERROR_ARGUMENT,
                        "%p is not from kl_malloc on the host, or is freed already", pointer);
    tdelete(a, &tree, compare);
    const kli_sanitizer *asan = kli_asan;
    if (asan)
        asan->unpoison(a->start - MARGIN, MARGIN + a->size + MARGIN);
    free(a->start - MARGIN);
    free(a);
    return KL_OK;
}

bool kli_host_find_allocation(const void *pointer, const char **start, size_t *size) {
    KLI_HOLD(&lock);
    const allocation *a = find(pointer);
    if (a) {
        *start = a->start;
        *size = a->size;
    }
    return a != NULL;
}
