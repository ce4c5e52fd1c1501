/* The keys of a kernel's entry that need no signature. */
#ifndef KLGEN_SPEC_ENTRY_H
#define KLGEN_SPEC_ENTRY_H

#include "klgen/spec/kernel.h"

/* Refuses an unknown key, and a size without a value. `where` names the entry in the message. */
void check_entry_keys(const node *entry, const char *where);

/* The options of the command line and then of the entry, which may be NULL. */
kli_code unit_code(const unit *u, const node *entry);

/* Fills in the kernel's spec, code and examples from its entry. */
void read_entry(kernel *k);

#endif
