#ifndef KLI_LOG_H
#define KLI_LOG_H

#include "base/error.h"
#include "kl/settings.h"

KLI_PRINTF(2) void kli_log(kl_log_level level, const char *format, ...);

/* For what the user asked to see, whatever the level. */
#define KLI_LOG_ALWAYS KL_LOG_OFF

/* The level for news that is no fault, of which a program prints one line. */
kl_log_level kli_first_notice(void);

#endif
