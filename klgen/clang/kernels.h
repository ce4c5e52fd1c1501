/* Which kernels a source has. */
#ifndef KLGEN_CLANG_KERNELS_H
#define KLGEN_CLANG_KERNELS_H

#include "klgen/clang/parse.h"
#include "klgen/spec/kernel.h"

/* For a parse of what is reached, under the program's macros and the code's C++ standard. */
parse_request request_for(const unit *u, const reach *r, const char *program, const kli_code *code);

/* A parse of every kernel's head under these macros and headers; with NULL, under those that all
 * kernels share. The unit owns it. */
const parse *parse_kernels(unit *u, const char *program, const kli_code *code);

/* The same with NULL, but ends the program if an error may have changed a kernel's signature. */
const parse *parse_kernels_strictly(unit *u);

/* Ends the program, saying why, if the source has no such kernel. */
const declaration *find_kernel(const parse *p, const char *function, const node *entry, place at);

#endif
