#include "addons/host/fiber.h"

#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>

enum {
    /* A GPU thread has at most 512 KiB. Only the pages that are touched take memory. */
    STACK_SIZE = 768 << 10,
    GUARD_SIZE = 64 << 10,
    /* Each guard costs two of the 65,530 mappings that Linux allows a process. */
    MOST_GUARDS = 8192,
    CACHE_LINE = 64
};

const kli_sanitizer *_Atomic kli_asan;

bool kli_fiber_create(kli_fiber *fiber) {
    static atomic_size_t created;
    char *memory = mmap(NULL, GUARD_SIZE + STACK_SIZE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    size_t number = created++;
    madvise(memory, GUARD_SIZE + STACK_SIZE, MADV_NOHUGEPAGE);
    if (number < MOST_GUARDS)
        mprotect(memory, GUARD_SIZE, PROT_NONE);
    /* Tops that are a multiple of the page apart would all compete for the same cache lines. */
    *fiber = (kli_fiber){.bottom = memory + GUARD_SIZE,
                         .size = STACK_SIZE - number * 7 % 1024 * CACHE_LINE};
    return true;
}

static void arrive(kli_fiber *fiber) {
    const kli_sanitizer *asan = kli_asan;
    if (asan && fiber->came_from)
        asan->finish_switch(fiber->fake_stack, &fiber->came_from->bottom, &fiber->came_from->size);
    fiber->came_from = NULL;
}

static void begin(kli_fiber *fiber) {
    arrive(fiber);
    fiber->entry(fiber->argument);
}

#ifdef KLI_UCONTEXT

static void begin_in_halves(unsigned high, unsigned low) {
    begin((kli_fiber *)((uintptr_t)high << 32 | low));
}

static void prepare(kli_fiber *fiber) {
    getcontext(&fiber->context);
    fiber->context.uc_stack = (stack_t){.ss_sp = (void *)fiber->bottom, .ss_size = fiber->size};
    makecontext(&fiber->context, (void (*)(void))begin_in_halves, 2,
                (unsigned)((uintptr_t)fiber >> 32), (unsigned)(uintptr_t)fiber);
}

static void jump(kli_fiber *from, kli_fiber *to) {
    swapcontext(&from->context, &to->context);
}

#else

enum {
    SAVED_REGISTERS = 6
};

/* swapcontext makes a system call, which would be most of a barrier's cost. A new fiber finds
 * `to` as its argument. */
#if __has_attribute(noipa)
__attribute__((noipa))
#endif
__attribute__((naked, noinline, no_sanitize("address", "undefined"))) static void
jump(__attribute__((unused)) kli_fiber *from, __attribute__((unused)) kli_fiber *to) {
    __asm__("push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
            "mov %rsp, (%rdi); mov (%rsi), %rsp; mov %rsi, %rdi\n"
            "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");
}

/* As if jump had been called from the start of begin, itself called from address 0. */
__attribute__((no_sanitize("address"))) static void prepare(kli_fiber *fiber) {
    volatile uintptr_t *top = (uintptr_t *)((uintptr_t)fiber->bottom + fiber->size);
    *--top = 0;
    *--top = (uintptr_t)begin;
    for (int i = 0; i < SAVED_REGISTERS; i++)
        *--top = 0;
    fiber->resume_at = (void *)top;
}

#endif

void kli_fiber_reset(kli_fiber *fiber, void (*entry)(void *argument), void *argument) {
    fiber->entry = entry;
    fiber->argument = argument;
    prepare(fiber);
}

void kli_fiber_abandon(kli_fiber *fiber) {
    const kli_sanitizer *asan = kli_asan;
    if (asan)
        asan->unpoison(fiber->bottom, fiber->size);
}

void kli_fiber_switch(kli_fiber *from, kli_fiber *to) {
    const kli_sanitizer *asan = kli_asan;
    if (asan) {
        to->came_from = from;
        asan->start_switch(&from->fake_stack, to->bottom, to->size);
    }
    jump(from, to);
    arrive(from);
}
