/* The keys of a kernel's entry that need no signature. */
#ifndef KLGEN_SPEC_ENTRY_H
#define KLGEN_SPEC_ENTRY_H

#include "klgen/spec/kernel.h"

/* Refuses an unknown key, and a size without a value. `where` names the entry in the message. */
void check_entry_keys(const node *entry, const char *where);

/* As node_merge, but one way of giving the grid replaces the other. */
node *merge_entries(node *base, node *over);

typedef enum parameter_kind {
    NO_PARAMETER,
    A_VALUE,
    A_TYPE,
    A_PACK
} parameter_kind;

/* What a name is in the template head of that kernel and its overloads; with NULL, of any kernel.
 */
parameter_kind parameter_kind_of(const outline *o, const item *kernel_item, const char *name);

/* Whether any template of the source has a parameter of this name. */
bool is_any_template_parameter(const outline *o, const char *name);

/* The options of the command line and then of the entry, which may be NULL. */
kli_code unit_code(const unit *u, const node *entry);

/* Fills in the kernel's spec, code and examples from its entry. */
void read_entry(kernel *k);

#endif
