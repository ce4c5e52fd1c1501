/* What libkl needs to take over the launches of one source. */
#ifndef KLGEN_EMIT_INTERCEPT_H
#define KLGEN_EMIT_INTERCEPT_H

#include "klgen/spec/kernel.h"

/* `refusal` is for the kernels that the unit does not name. */
const char *emit_intercept(const unit *u, const char *refusal);

#endif
