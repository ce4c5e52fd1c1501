/* The __constant__ and __device__ variables that get a setter. */
#ifndef KLGEN_CLANG_SYMBOLS_H
#define KLGEN_CLANG_SYMBOLS_H

#include "klgen/clang/query.h"
#include "klgen/clang/types.h"

/* Adds those that the entry lists, or else each mutable __constant__ one. */
void read_symbols(const signature_query *query, type_reader *reader, signature *s);

#endif
