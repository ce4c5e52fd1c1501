/* Where a thread is, how it waits for others, and how it fails. */
#pragma once

/* Being static, they can stay in registers. Their labels tell them from shared variables. */
static thread_local uint3 threadIdx __asm__("__kl_threadIdx"), blockIdx __asm__("__kl_blockIdx");
static thread_local dim3 blockDim __asm__("__kl_blockDim"), gridDim __asm__("__kl_gridDim");
constexpr int warpSize = 32;

namespace __kl {
static thread_local kli_block *block;
static thread_local bool has_waited;
static thread_local unsigned idle_polls;

/* As a default argument, the place of the call. */
struct caller {
    const char *file;
    int line;
    static constexpr caller here(const char *file = __builtin_FILE(), int line = __builtin_LINE()) {
        return {file, line};
    }
};
#define __KL_CALLER ::__kl::caller __at = ::__kl::caller::here()

inline unsigned rank() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
inline unsigned lane() { return rank() % warpSize; }

/* Other threads of the block run before this returns. */
__attribute__((noinline)) inline void suspend(kli_wait *wait) {
    uint3 self = threadIdx;
    block->wait(block, rank(), wait);
    threadIdx = self;
    has_waited = true;
}

inline kli_wait wait(kli_wait_kind kind, unsigned key, unsigned long long value, const char *name,
                     caller at) {
    kli_wait wait = {kind, key, value, {name, at.file, at.line}, 0, nullptr};
    suspend(&wait);
    return wait;
}

[[noreturn]] __attribute__((noinline, cold)) inline void fail(const char *what, caller at) {
    kli_place place = {what, at.file, at.line};
    block->fail(block, rank(), &place);
    __builtin_trap();
}

/* The lanes that reach this position in the source together. */
__attribute__((noinline)) inline unsigned converge(unsigned position) {
    /* A lane that yields alone would fall behind, so libkl counts the polls instead. */
    unsigned polls = idle_polls;
    idle_polls = 0;
    return wait(KLI_WAIT_STEP, position, polls, "", {}).result;
}

constexpr void step(unsigned position) {
    if (!__builtin_is_constant_evaluated())
        converge(position);
}

__attribute__((noinline)) inline void yield() { wait(KLI_WAIT_SPIN, 0, 0, "", {}); }

/* A thread that keeps finding memory unchanged may be waiting for one that has not run yet. */
inline void poll() {
    if (++idle_polls % 256 == 0)
        yield();
}

struct dynamic_shared {
    template <class T> operator T &() const { return *static_cast<T *>(block->shared); }
};

template <class... Rest> constexpr int first_of(int first, Rest...) { return first; }

inline int count_block(bool predicate, const char *name, caller at) {
    return wait(KLI_WAIT_BLOCK, 0, predicate, name, at).result;
}
} // namespace __kl

inline void __syncthreads(__KL_CALLER) { __kl::count_block(false, "__syncthreads", __at); }
inline int __syncthreads_count(int predicate, __KL_CALLER) {
    return __kl::count_block(predicate, "__syncthreads_count", __at);
}
inline int __syncthreads_and(int predicate, __KL_CALLER) {
    return !__kl::count_block(!predicate, "__syncthreads_and", __at);
}
inline int __syncthreads_or(int predicate, __KL_CALLER) {
    return !!__kl::count_block(predicate, "__syncthreads_or", __at);
}

/* A fence makes a loop read memory again, so it may be part of a spin. */
inline void __threadfence_block() { __kl::poll(), __atomic_signal_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence() { __kl::poll(), __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_system() { __threadfence(); }
inline void __nanosleep(unsigned) { __kl::yield(); }

/* A launch begins when the one before it has ended. */
inline void cudaGridDependencySynchronize() {}
inline void cudaTriggerProgrammaticLaunchCompletion() {}

extern "C" int __kl_clock_gettime(int, long *) __asm__("clock_gettime");
inline long long clock64() {
    long now[2];
    __kl_clock_gettime(1, now);
    return now[0] * 1000000000ll + now[1];
}
inline clock_t clock() { return clock64(); }

[[noreturn]] inline void __trap(__KL_CALLER) { __kl::fail("__trap was called", __at); }
[[noreturn]] inline void __brkpt(__KL_CALLER) { __kl::fail("__brkpt was called", __at); }
#define __builtin_trap() __trap()
#define assert(...) \
    ((__VA_ARGS__) ? (void)0 : ::__kl::fail("assert(" #__VA_ARGS__ ") failed", {__FILE__, __LINE__}))
