#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "base/error.h"

/* As kli_replace_file, but a signal leaves no draft, and the next call removes a kill's. */
kl_status write_output(const char *path, const char *text);

#endif
