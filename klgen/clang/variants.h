/* A launcher has one signature, whatever is compiled behind it. */
#ifndef KLGEN_CLANG_VARIANTS_H
#define KLGEN_CLANG_VARIANTS_H

#include "klgen/clang/query.h"

/* Ends the program if the kernel's signature changes with a tunable, the architecture or a baked
 * value. A symbol whose length changes gets a count of 0. */
void check_variants(const signature_query *query, const kli_program *default_program,
                    bool bakes_values);

#endif
