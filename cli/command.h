/* A program's commands and their flags, as constant tables. The parser, --help, the man pages and
 * the bash completion all read these. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "util.h"

typedef enum flag_kind {
    FLAG_SWITCH,   /* bool */
    FLAG_TEXT,     /* const char * */
    FLAG_TEXTS,    /* kli_strings: may be repeated */
    FLAG_WORD,     /* const char *: takes no value, and stores `words` */
    FLAG_CHOICE,   /* const char *: one of the space-separated `words` */
    FLAG_COUNT,    /* size_t, 1 or more */
    FLAG_NUMBER,   /* size_t, 0 or more */
    FLAG_REAL,     /* double, 0 or more */
    FLAG_DURATION, /* double: seconds, given as S, M:S or H:M:S */
    FLAG_CALL      /* has no target: each value goes to `take` */
} flag_kind;

typedef struct flag {
    const char *name;  /* may be NULL */
    char letter;       /* may be 0 */
    const char *value; /* as the help names it; NULL if it takes none. DIR completes to folders */
    flag_kind kind;
    void *target;
    const char *help;
    const char *words;
    void (*take)(const char *value);
    const char *only_for; /* space-separated, where commands share a table and some refuse this */
} flag;

typedef struct command {
    const char *name;
    const char *title;     /* of a program, for its man page */
    const char *arguments; /* in the synopsis */
    const char *summary;
    const char *details;  /* paragraphs, with a newline between; may be NULL */
    const flag *flags[2]; /* each is NULL, or ends with a zeroed entry */

    /* Called once the flags are stored. Returns the exit status. NULL if a subcommand must follow.
     */
    int (*run)(kli_strings arguments);
    bool runs_program; /* its arguments follow a "--"; it gets none if any comes before that */

    const struct command *const *subcommands; /* NULL, or ends with NULL */
    bool has_own_page; /* or else its parent's --help and man page describe it */
} command;

/* Runs the command that the arguments name, and returns the exit status.
 * `PROGRAM --write-manual FOLDER` is for the build, and writes the man pages and the completion. */
int run_command_line(const command *program, int argc, char **argv);

#endif
