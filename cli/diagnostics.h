/* Messages as a compiler gives them. The first error ends the program, before it writes a file. */
#ifndef CLI_DIAGNOSTICS_H
#define CLI_DIAGNOSTICS_H

#include "spec/expr.h"
#include "util.h"

/* Line and column count from 1, in bytes; 0 where unknown. A zeroed place is the program itself. */
typedef struct place {
    const char *file;
    const char *text; /* all of the file's, to show the line; may be NULL */
    size_t line, column;
} place;

place place_at_offset(const char *file, const char *text, size_t offset);

/* The start of a line, or of the last if there are fewer. */
const char *line_start(const char *text, size_t line);

/* `kind` is "error", "warning" or "note". A warning or note is given once. */
KLI_PRINTF(3) void report(place at, const char *kind, const char *format, ...);

_Noreturn void fail(void);
#define FATAL(at, ...) (report(at, "error", __VA_ARGS__), fail())

/* Runs a step whose failure does not end the program. Gives its first error in place of showing
 * it, or NULL. */
const char *attempt(void (*step)(void *), void *argument);

/* Ends the program with libkl's message if the call failed. */
void require(place at, kl_status status);

/* Notes where a piece of a spec was written, so that libkl's blame of that very pointer can be
 * shown. `verbatim` says that offsets in the text are offsets in the file. Returns a copy to use.
 */
const char *located(const char *text, place at, bool verbatim);
place place_of(kli_blame blame, place otherwise);

#endif
