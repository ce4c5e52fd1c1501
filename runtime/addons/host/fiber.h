/* Stacks that one system thread switches among. */
#ifndef KLI_FIBER_H
#define KLI_FIBER_H

#include <stdbool.h>
#include <stddef.h>

#if !defined(__x86_64__) || defined(KLI_PORTABLE_FIBERS)
#include <ucontext.h>
#define KLI_UCONTEXT 1
#endif

/* AddressSanitizer's interface. */
typedef struct kli_sanitizer {
    void (*start_switch)(void **fake_stack, const void *bottom, size_t size);
    void (*finish_switch)(void *fake_stack, const void **old_bottom, size_t *old_size);
    void (*poison)(const volatile void *start, size_t size);
    void (*unpoison)(const volatile void *start, size_t size);
} kli_sanitizer;

/* NULL until the sanitizer is known to be in the process. */
extern const kli_sanitizer *_Atomic kli_asan;

/* A zeroed one stands for the system thread's own stack. */
typedef struct kli_fiber {
    void *resume_at;
    const void *bottom;
    size_t size;
    void *fake_stack;
    struct kli_fiber *came_from;
    void (*entry)(void *argument);
    void *argument;
#ifdef KLI_UCONTEXT
    ucontext_t context;
#endif
} kli_fiber;

/* Gives it a stack, for good. False if out of memory. */
bool kli_fiber_create(kli_fiber *fiber);

/* The next switch to it calls `entry`, which never returns. Whatever it was doing is forgotten. */
void kli_fiber_reset(kli_fiber *fiber, void (*entry)(void *argument), void *argument);

/* For one that is given up in the middle of a kernel. */
void kli_fiber_abandon(kli_fiber *fiber);

void kli_fiber_switch(kli_fiber *from, kli_fiber *to);

#endif
