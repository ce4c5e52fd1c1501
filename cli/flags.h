/* Reads a command's flags. A wrong call ends the program with status 2. */
#ifndef KLTUNE_FLAGS_H
#define KLTUNE_FLAGS_H

#include "diagnostics.h"

typedef enum flag_kind {
    FLAG_SWITCH,  /* bool */
    FLAG_TEXT,    /* const char * */
    FLAG_TEXTS,   /* kli_strings: may be repeated */
    FLAG_WORD,    /* const char *: takes no value, and stores `words` */
    FLAG_CHOICE,  /* const char *: one of the space-separated `words` */
    FLAG_COUNT,   /* size_t, 1 or more */
    FLAG_NUMBER,  /* size_t, 0 or more */
    FLAG_REAL,    /* double, 0 or more */
    FLAG_DURATION /* double: seconds, given as S, M:S or H:M:S */
} flag_kind;

typedef struct flag {
    const char *name;
    char letter; /* may be 0 */
    flag_kind kind;
    void *target;
    const char *words;
} flag;

/* `flags` ends with a zeroed entry, and argv[0] is the command. Returns the other arguments.
 * --help prints the template `usage`. */
kli_strings read_flags(int argc, char **argv, const flag *flags, const char *usage);

_Noreturn void wrong_call(void);
#define WRONG_CALL(...) (report((place){0}, "error", __VA_ARGS__), wrong_call())

#endif
