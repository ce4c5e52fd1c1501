/* The programs' memory and tables. All that they allocate here lasts until they exit,
 * and running out of memory ends them. For the main thread only. */
#ifndef CLI_UTIL_H
#define CLI_UTIL_H

#include <stdint.h>

#include "base/text.h"
#include "table.h"

extern const char program_name[]; /* each program defines it */
extern kli_arena heap;

_Noreturn void out_of_memory(void);

static inline void *must(const void *allocation) {
    if (!allocation)
        out_of_memory();
    return (void *)allocation;
}

#define NEW(type, count) ((type *)must(KLI_NEW(&heap, type, count)))
#define FORMAT(...) ((const char *)must(kli_format(&heap, __VA_ARGS__)))
#define LIST KLI_LIST
#define EACH KLI_EACH
#define PUSH(list, ...) (KLI_PUSH(&heap, list, __VA_ARGS__) ? (void)0 : out_of_memory())
#define LAST(list) ((list).items[(list).count - 1])
#define TEXT ((kli_text){.arena = &heap})

const char *copy_of(const char *start, size_t length);
const char *string_of(const kli_text *text);
const char *joined(const kli_strings *strings, const char *separator);
const char *replaced(const char *text, const char *from, const char *to);

/* As a shell would read it back. */
const char *shell_word(const char *text);

/* What follows the last "::", or all of a name that has none. */
const char *unqualified(const char *name);

/* With each run of other characters as one underscore, and none at either end. */
const char *as_identifier(const char *text);

/* As a string in the expression language. */
const char *as_expression(const char *string);

/* With control characters as '?', for a terminal. */
const char *printable(const char *text);

/* Such as "1 record" and "2 records". */
const char *counted(size_t count, const char *noun);

const char *folder_of(const char *path);
const char *path_in(const char *folder, const char *name);

/* As it is, if the working folder is unknown. */
const char *absolute_path(const char *path);

/* In any letter case. */
bool has_extension(const char *path, const char *extension);

/* The file's name without its folder and extension. */
const char *stem_of(const char *path);

#endif
