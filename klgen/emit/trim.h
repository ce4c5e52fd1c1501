/* NVRTC makes a device variable of every constant in libcu++'s headers, used or not. A thousand of
 * them take the driver milliseconds to load, so an embedded cubin is assembled again without them.
 */
#ifndef KLGEN_EMIT_TRIM_H
#define KLGEN_EMIT_TRIM_H

#include "klgen/emit/compile.h"

/* Leaves the job's image as it is unless ptxas is at hand and makes NVRTC's very code from the
 * untrimmed PTX. Any thread may call it. */
void trim_image(compile_job *job, const char *ptx);

#endif
