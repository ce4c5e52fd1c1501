/* An exported script ends with its own checksum, which tells whether it was edited since. */
#ifndef KLTUNE_EXCHANGE_STAMP_H
#define KLTUNE_EXCHANGE_STAMP_H

#include <stdbool.h>

const char *stamped(const char *script);

/* Whether the file is a stamped script, or this one without a stamp. Line endings do not count. */
bool is_unedited(const char *path, const char *script);

#endif
