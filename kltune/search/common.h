/* What the parts of the search share: memory that ends with the search, and seeded chance. */
#ifndef KLTUNE_SEARCH_COMMON_H
#define KLTUNE_SEARCH_COMMON_H

#include "search.h"
#include "util.h"

#define NEW_IN(arena, type, count) ((type *)must(KLI_NEW(arena, type, count)))
#define PUSH_IN(arena, list, ...) (KLI_PUSH(arena, list, __VA_ARGS__) ? (void)0 : out_of_memory())

static inline size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

/* SplitMix64. */
static inline uint64_t chance_next(uint64_t *state) {
    uint64_t x = *state += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

/* `bound` is under 2^32. */
static inline size_t chance_below(uint64_t *state, size_t bound) {
    return (chance_next(state) >> 32) * bound >> 32;
}

/* From 0, and under 1. */
static inline double chance_fraction(uint64_t *state) {
    return (double)(chance_next(state) >> 11) * 0x1p-53;
}

#endif
