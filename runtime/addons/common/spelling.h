/* How strings and enums are written in generated code, captures and reports. */
#ifndef KLI_SPELLING_H
#define KLI_SPELLING_H

#include "base/text.h"
#include "kl/kernel.h"

/* As a C string literal, quotes included. */
void kli_text_quote(kli_text *text, const char *bytes, size_t length);

const char *kli_match_name(kl_match match);
const char *kli_attribute_name(kl_attribute attribute);

typedef struct kli_version_name {
    char text[24];
} kli_version_name;

/* "12.8" for 12080. */
kli_version_name kli_version_text(int version);

#endif
