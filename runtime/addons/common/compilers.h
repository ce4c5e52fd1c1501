/* Compilers that are programs: finding one, giving it files, and starting it without a shell. */
#ifndef KLI_COMPILERS_H
#define KLI_COMPILERS_H

#include <stdatomic.h>

#include "compile/program.h"

/* Whether the path is a program. If so, it is added to `identity`. */
bool kli_identify_program(const char *path, kli_hash *identity);

/* The same for a name, on PATH unless it has a slash. `path` is NULL if there is none. */
kl_status kli_find_program(kli_arena *arena, const char *name, kli_hash *identity,
                           const char **path);

/* A NULL text is out of memory. */
kl_status kli_write_in(kli_arena *arena, const char *folder, const char *name, const char *text);

/* Writes the program's sources into this part of `folder`. */
#define KLI_SOURCES_FOLDER "own/_/_/_/_"
kl_status kli_write_sources(kli_arena *arena, const kli_program *program, const char *folder);

/* Set on a background thread alone. Once it points to true, that thread's compiler is killed. */
extern _Thread_local const atomic_bool *kli_is_abandoned;

/* Runs a command that writes the file `output`, in `folder` unless that is NULL, and appends what
 * it says to `log`. `purpose` ends the first line of the message for a rejected source. */
kl_status kli_run_compiler(kli_arena *arena, const kli_strings *command, const char *folder,
                           const char *output, const char *purpose, kli_text *log);

#endif
