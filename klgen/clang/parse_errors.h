/* Whether a parse can be trusted in spite of its errors and missing headers. */
#ifndef KLGEN_CLANG_PARSE_ERRORS_H
#define KLGEN_CLANG_PARSE_ERRORS_H

#include "klgen/clang/parse.h"

/* Whether an error bears on one of the items, which are marked by index. Gives the first. */
bool has_error_in(const parse *p, const bool *items, const parse_error **error);

/* Whether a parse with the stand-ins gives what the real headers would. */
bool is_reliable(const parse *p, const parse_request *request);

/* Ends the program if an error, or a missing header, bears on what is reached. */
void refuse_unreliable_parse(const parse *p, const reach *r, const char *program,
                             const char *kernel_name);

void warn_missing_headers(const parse *p);

#endif
