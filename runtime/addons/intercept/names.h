/* Names as compilers lower them. */
#ifndef KLI_INTERCEPT_NAMES_H
#define KLI_INTERCEPT_NAMES_H

#include "base/text.h"

/* "ns::name", without anonymous namespaces, template arguments and parameters. NULL if out of
 * memory. */
const char *kli_source_name(kli_arena *arena, const char *lowered);

/* Each compiler has its own name for a file's anonymous namespace, which does not count. */
bool kli_is_same_lowered_name(const char *a, const char *b);

#endif
