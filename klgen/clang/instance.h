/* What a kernel takes under one configuration, on one architecture. */
#ifndef KLGEN_CLANG_INSTANCE_H
#define KLGEN_CLANG_INSTANCE_H

#include "klgen/clang/parse.h"
#include "klgen/clang/query.h"

/* Ends the program if libclang cannot tell. The caller frees the parse. */
parse *read_instance(const signature_query *query, const kli_program *program, signature *s);

/* Asks for the kernel, and then for each input's type. */
parse_request instance_request(const kernel *k, const reach *r, const kli_program *program);

#endif
