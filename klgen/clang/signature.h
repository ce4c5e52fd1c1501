/* Asks libclang what a kernel takes. A type is never guessed. */
#ifndef KLGEN_CLANG_SIGNATURE_H
#define KLGEN_CLANG_SIGNATURE_H

#include "klgen/clang/parse.h"
#include "klgen/spec/kernel.h"

/* Reads the signature, and refuses one that changes with a tunable or a baked value. Returns the
 * default configuration's parse, for the caller to free. `code` is all that the kernel reaches. */
parse *read_signature(kernel *k, const reach *code, const kli_strings *texts);

#endif
