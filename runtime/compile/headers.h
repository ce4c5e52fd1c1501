/* The headers that a kernel gets from us or from the toolkit. */
#ifndef KLI_HEADERS_H
#define KLI_HEADERS_H

#include "kl/spec.h"

/* Stand-ins for the standard headers, which NVRTC lacks: the files of templates/shims. */
extern const kl_source kli_shims[];

/* NULL if there is none of that name. */
const kl_source *kli_find_shim(const char *name);

/* Whether the compiler gets this header from us or from the toolkit, so that it is not embedded. */
bool kli_is_library_header(const char *spelling);

#endif
