/* Keeps compiles out of NVRTC once exit() is about to destroy its statics. */
#ifndef KLI_EXITING_H
#define KLI_EXITING_H

#include <stdbool.h>

#include "base/error.h"

void kli_before_loading_nvrtc(void);
bool kli_nvrtc_has_ended(void);

/* Fails if it has. Otherwise an exit waits for kli_leave_nvrtc, in all but the first compile. */
kl_status kli_enter_nvrtc(void);
void kli_leave_nvrtc(void);

#endif
