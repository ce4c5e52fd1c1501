#include "base/log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/environment.h"
#include "base/lock.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool level_known;
static kl_log_level least_level;
static kl_log_callback log_callback;
static void *log_user;

/* The message is NULL if there is none, or no memory for it. */
static void deliver(kl_log_level level, const char *message) {
    static const char *const names[] = {"debug", "info", "warning"};
    if (message && log_callback)
        log_callback(level, message, log_user);
    else if (message)
        fprintf(stderr, "kl: %s: %s\n", names[level], message);
}

void kli_log(kl_log_level level, const char *format, ...) {
    KLI_SCRATCH(arena);
    KLI_HOLD(&lock);
    if (!level_known) {
        kli_reading reading = kli_variable_read(&arena, KLI_LOG);
        least_level = (kl_log_level)reading.number;
        level_known = true;
        deliver(KL_LOG_WARNING, reading.warning);
    }
    va_list values;
    va_start(values, format);
    if (level >= least_level)
        deliver(level == KLI_LOG_ALWAYS ? KL_LOG_INFO : level,
                kli_format_list(&arena, format, values));
    va_end(values);
}

void kl_configure_log(kl_log_level level) {
    KLI_HOLD(&lock);
    level_known = true;
    least_level = level;
}

void kl_configure_log_callback(kl_log_callback callback, void *user) {
    KLI_HOLD(&lock);
    log_callback = callback;
    log_user = user;
}

kl_log_level kli_first_notice(void) {
    static atomic_bool was_given;
    return atomic_exchange(&was_given, true) ? KL_LOG_DEBUG : KL_LOG_INFO;
}
