/* The pack of a kernel that hands its arguments on to a functor. */
#ifndef KLGEN_CLANG_FUNCTORS_H
#define KLGEN_CLANG_FUNCTORS_H

#include "klgen/clang/parse.h"
#include "klgen/spec/kernel.h"

/* If the entry leaves out a pack of types, and the kernel calls one of its template arguments with
 * that pack, gives the entry the types that the functor takes there. */
void take_pack_from_functor(kernel *k, const declaration *d);

#endif
