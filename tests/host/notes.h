/* Runs the kernels of semantics.cu, and reads their notes. */
#ifndef TESTS_HOST_NOTES_H
#define TESTS_HOST_NOTES_H

#include "semantics.kl.h"
#include "support.h"

/* clang-format off */
#define SEMANTICS(X)                                                                               \
    X(indices) X(barriers) X(shuffles) X(votes) X(atomics) X(spins) X(lockstep) X(groups) X(grids) \
    X(integers) X(conversions) X(mathematics) X(halves)
/* clang-format on */

typedef kl_status (*note_launcher)(const kl_policy *policy, Note *notes, int *scratch);

/* Every thread's page, to free. */
Note *take_notes(note_launcher launch, kl_location location);

/* Both give a line of text for each line of the source that has a mismatch; "" if none has. */
const char *unmet_expectations(const Note *notes, const char *where);
const char *disagreements(const Note *on_host, const Note *on_gpu);

#endif
