/* The keys that an entry may have, in YAML and in pragmas. */
#ifndef KLGEN_SPEC_YAML_KEYS_H
#define KLGEN_SPEC_YAML_KEYS_H

#include <stdbool.h>

#include "spec/keys.h"

typedef struct yaml_key {
    const char *name;
    const char *about;   /* for editors */
    const char *pragmas; /* its names after #pragma kernel; may be NULL */
    bool has_own_reader; /* else it is read by its kind */
} yaml_key;

/* Ends with a zeroed one. */
extern const yaml_key yaml_keys[];

/* Its row of libkl's table; only the name, for a key that kl_spec lacks. */
kli_key spec_key(const char *name);

#endif
