/* What there is to say about a command, and how --help says it. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "command.h"

#define EXIT_STATUSES "0, 1 for bad input or failure, 2 for a wrong call."

/* Every command takes these. */
extern const flag help_flag, version_flag;

typedef LIST(const flag *) flags;

/* Those of its tables, also the ones that it refuses; and then the two above. */
flags flags_of(const command *c);
bool takes_flag(const command *c, const flag *f);

/* A command, with those of its subcommands that have no page of their own. */
typedef struct page {
    const command *command;
    const char *path; /* "kltune wisdom" */
} page;

page subpage(page parent, const command *sub);

typedef struct help_entry {
    const char *term, *meaning;
} help_entry;

typedef LIST(help_entry) help_entries;

/* Each way to call the command or a subcommand, with its summary. */
help_entries usages_on(page p);

/* "-o, --output DIR" and its help, once for each flag. */
help_entries options_on(page p);

kli_strings paragraphs_on(page p);

/* What --help prints. */
const char *help_text(page p);

#endif
