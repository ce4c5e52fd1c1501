/* Which code a record of wisdom was shown to be right for. These hashes are stored in wisdom. */
#ifndef KLI_FINGERPRINT_H
#define KLI_FINGERPRINT_H

#include "compile/program.h"

/* Of all that decides what a configuration computes. The space is no part of it. */
void kli_print_fingerprint(const kli_model *model, const kli_code *code,
                           char text[KLI_HASH_TEXT_SIZE]);

/* Of the headers, options and block that it gives; 0 if it gives none. */
uint64_t kli_policy_code(const kl_policy *policy);

#endif
