/* Changes a file that other processes, on other hosts too, may be changing. */
#ifndef KLTUNE_UPDATE_H
#define KLTUNE_UPDATE_H

#include "base/text.h"

/* Reads the file, if there is one, and gives its new text. It may be called several times. */
typedef kl_status (*file_rewriter)(const char *path, kli_text *text, void *user);
kl_status update_file(const char *path, file_rewriter rewrite, void *user);

#endif
