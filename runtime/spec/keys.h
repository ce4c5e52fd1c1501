/* The keys of a spec. This one table drives how klgen reads and emits their values; libkl's copy
 * and validation; and kltune's captures, fingerprints and exports. */
#ifndef KLI_KEYS_H
#define KLI_KEYS_H

#include <stddef.h>

typedef enum kli_key_kind {
    KLI_KEY_SWITCH,
    KLI_KEY_TEXT,
    KLI_KEY_EXPRESSION, /* parsed into a const kli_expr * */
    KLI_KEY_SIZE,       /* three expressions, parsed into a kli_size_exprs */
    /* Lists */
    KLI_KEY_TEXTS,
    KLI_KEY_EXPRESSIONS, /* parsed into a kli_exprs */
    KLI_KEY_DEFINITIONS,
    KLI_KEY_SOURCES,
    KLI_KEY_PARAMETERS,
    KLI_KEY_MEMBERS,
    KLI_KEY_SYMBOLS,
    KLI_KEY_TUNABLES
} kli_key_kind;

enum {
    /* It is in a capture's "kernel" and in a journal's fingerprints, if it is given. kltune export
     * refuses it, unless the script has a place for it. */
    KLI_KEY_CAPTURED = 1,
    KLI_KEY_EVEN_IF_ABSENT = 2 /* as version 1 of those formats has it, and in this order */
};

typedef struct kli_key {
    const char *name; /* in YAML, kl_spec and captures */
    kli_key_kind kind;
    size_t in_spec, in_model; /* offsets in kl_spec, and in kli_model or 0 */
    unsigned may_read;        /* what its expressions may depend on */
    unsigned flags;
    const char *rules; /* words that stand for a size; may be NULL */
} kli_key;

/* Ends with a zeroed one. */
extern const kli_key kli_keys[];

#define KLI_EACH_KEY(key) for (const kli_key *key = kli_keys; key->name; key++)

/* The place of a key's value in a kl_spec or a kli_model, as a pointer to `type`. */
#define KLI_IN_SPEC(type, spec, key) ((type *)((char *)(spec) + (key)->in_spec))
#define KLI_IN_MODEL(type, model, key) ((type *)((char *)(model) + (key)->in_model))

#endif
