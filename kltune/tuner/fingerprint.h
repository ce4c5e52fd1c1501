/* Tells whether an outcome in a journal still holds. */
#ifndef KLTUNE_TUNER_FINGERPRINT_H
#define KLTUNE_TUNER_FINGERPRINT_H

#include "tuner/tuner.h"

/* Of what the configuration compiles to and launches. An outcome holds for as long as this stays
 * the same, however the space is edited. */
void print_fingerprint(const tuner *t, const point *p, verdict v, char text[KLI_HASH_TEXT_SIZE]);

#endif
