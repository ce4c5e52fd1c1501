/* Which configuration a call gets: the pinned one, else the best record that works, else the
 * default. */
#ifndef KLI_SELECT_H
#define KLI_SELECT_H

#include "launch/call.h"

/* Chooses the variant and the binary, and the shape if `with_shape`. */
kl_status kli_select(kli_call *call, bool with_shape);

/* Stands for the values that the call bakes into the default's code; 0 if there are none. */
uint64_t kli_call_baked(const kli_call *call);

/* Loads the binary of each record that a launch of some size can select. */
kl_status kli_select_all(kli_call *call);

#endif
