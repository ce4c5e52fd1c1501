/* Warns of each pattern in a setting that matched no kernel. That shows only at exit, since a
 * kernel may be made, or its library opened, at any time. */
#ifndef KLI_UNMATCHED_H
#define KLI_UNMATCHED_H

#include "base/environment.h"

/* `name` is that of the kernel which the pattern was tried on, to suggest if it comes close. */
void kli_note_pattern(kli_variable setting, const char *pattern, const char *name, bool matches);

#endif
