/* When two results count as the same, and how to say where they do not. */
#ifndef KLTUNE_COMPARE_H
#define KLTUNE_COMPARE_H

#include "replay/tools.h"

/* Of two tolerances, each part of the first that is given. */
tolerance overriding(tolerance first, tolerance second);

/* `where` has the input as `got`, and the reference. Gives each floating-point piece its tolerance,
 * on its own scale. A given atol is meant for the captured data, so with `is_other_data` it is only
 * the least. Leaves in each piece how much the reference differs from the input, however little. */
kl_status choose_tolerances(tools *t, bases where, pieces *all, tolerance given,
                            bool is_other_data);

/* `flaw` is NULL if all agree, and else lasts until the next call. */
kl_status compare_pieces(tools *t, action how, bases where, pieces *all, const char **flaw);

#endif
