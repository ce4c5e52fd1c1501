/* A program that must compile one kernel will soon need the others. */
#ifndef KLI_FORESEE_H
#define KLI_FORESEE_H

#include "launch/call.h"

/* Orders what the kernels that have not been used yet would compile in the call's context. */
void kli_foresee(const kli_call *call);

#endif
