/* A compiler's errors, at their places in the user's files. */
#ifndef KLGEN_COMPILE_ERRORS_H
#define KLGEN_COMPILE_ERRORS_H

#include "klgen/emit/compile.h"

typedef struct compile_error {
    place at;
    const char *message;
} compile_error;

/* Of a failed job. */
compile_error first_error(const kernel *k, const compile_job *job);
void report_compile_errors(const kernel *k, const compile_job *job);

/* Says why a kernel that compiled has nvcc, if klgen chose that. */
void explain_compiler(const kernel *k);

#endif
