/* Finds a kernel's wisdom at build time. */
#ifndef KLGEN_EMIT_WISDOM_H
#define KLGEN_EMIT_WISDOM_H

#include "klgen/spec/kernel.h"
#include "wisdom/records.h"

/* Its records in the --wisdom folders, or else where libkl would look. */
kli_wisdom read_wisdom(const settings *s, const kernel *k);

kli_wisdom empty_wisdom(const kernel *k);

/* The fingerprints of the unit's other kernels that have this one's key; NULL if none has. */
const char *siblings_of(const kernel *k);

/* `is_current` counts only records of this code. */
bool has_record_at(const kli_wisdom *wisdom, const char *location, bool is_current);

/* Warns once. */
void warn_of_stale(const kernel *k, const kli_wisdom *wisdom);

#endif
