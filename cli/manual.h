/* A command's help as a man page. */
#ifndef CLI_MANUAL_H
#define CLI_MANUAL_H

#include "help.h"

/* "kltune-wisdom" */
const char *manual_name(page p);

/* In roff. */
const char *manual_text(page p);

#endif
