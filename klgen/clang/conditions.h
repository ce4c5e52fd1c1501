/* Whether each #if that some code depends on comes out as it does under nvcc. NVRTC has neither the
 * host compiler's macros nor the system's headers, so libclang preprocesses the source both ways.
 */
#ifndef KLGEN_CLANG_CONDITIONS_H
#define KLGEN_CLANG_CONDITIONS_H

#include "klgen/clang/parse.h"

typedef struct disagreement {
    const char *macro; /* NULL if there is none */
    place at;
    bool is_from_header; /* and not from the compiler itself */
} disagreement;

/* For the request's reach under NVRTC. `varying` are the macros that differ between launches. */
disagreement disagreement_of_nvrtc(const parse_request *request, const kli_strings *varying);

/* Whether a parse with the stand-ins took the branches that nvcc takes. */
bool agrees_with_nvcc(const parse *p, const parse_request *request);

#endif
