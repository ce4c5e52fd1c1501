/* Which kernels a source has. */
#ifndef KLGEN_CLANG_KERNELS_H
#define KLGEN_CLANG_KERNELS_H

#include "klgen/clang/launched.h"
#include "klgen/spec/kernel.h"

/* For a parse of what is reached, under the program's macros and the code's C++ standard. */
parse_request request_for(const unit *u, const reach *r, const char *program, const kli_code *code);

/* The macros and headers of an entry's default configuration. */
const char *program_of(const unit *u, const node *entry, const char *name, kli_code *code);

/* A parse of every kernel's head under these macros and headers; with NULL, under those that all
 * kernels share. The unit owns it. */
const parse *parse_kernels(unit *u, const char *program, const kli_code *code);

/* The same with NULL, but ends the program if an error may have changed a kernel's signature. */
const parse *parse_kernels_strictly(unit *u);

/* Under the macros that all kernels share. */
launched_instances launched_in(const unit *u);

/* From 1, among the kernels of its name. */
size_t overload_number(const parse *p, const declaration *d);

/* As an entry's `signature`. */
node *parameter_types(const declaration *d);

/* Ends the program, saying why, if the source has no such kernel. */
const declaration *find_kernel(const parse *p, const char *function, const node *entry, place at);

/* All of the source, with the real headers, as nvcc's pass for the host sees it. */
parse *parse_host_code(const unit *u);

#endif
