/* From a kernel's signature to the spec's tables of parameters, members and symbols. */
#ifndef KLGEN_RESOLVE_PARAMETERS_H
#define KLGEN_RESOLVE_PARAMETERS_H

#include "klgen/spec/kernel.h"

/* Makes the problem size and the block size parameters, where the spec does not compute them. */
void add_size_parameters(kernel *k, const kli_model *draft);

/* Ends the program if `buffers` or `example` names no parameter. */
void add_parameter_tables(kernel *k);

#endif
