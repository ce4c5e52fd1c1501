#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/environment.h"
#include "base/lock.h"

static const char *const level_names[] = {"debug", "info", "warning"};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool level_known;
static kl_log_level least_level = KL_LOG_INFO;
static kl_log_callback log_callback;
static void *log_user;

static void deliver(kl_log_level level, const char *message) {
    if (log_callback)
        log_callback(level, message, log_user);
    else
        fprintf(stderr, "kl: %s: %s\n", level_names[level], message);
}

static void read_level(void) {
    level_known = true;
    kli_arena arena = {0};
    kli_reading level = kli_variable_read(&arena, KLI_LOG);
    least_level = (kl_log_level)level.number;
    if (level.warning)
        deliver(KL_LOG_WARNING, level.warning);
    kli_arena_free(&arena);
}

void kli_log(kl_log_level level, const char *format, ...) {
    kli_lock(&lock);
    if (!level_known)
        read_level();
    if (level >= least_level) {
        char *message;
        va_list values;
        va_start(values, format);
        int length = vasprintf(&message, format, values);
        va_end(values);
        if (length >= 0) {
            deliver(level, message);
            free(message);
        }
    }
    kli_unlock(&lock);
}

void kli_log_always(const char *message) {
    kli_lock(&lock);
    deliver(KL_LOG_INFO, message);
    kli_unlock(&lock);
}

void kl_configure_log(kl_log_level level) {
    kli_lock(&lock);
    level_known = true;
    least_level = level;
    kli_unlock(&lock);
}

void kl_configure_log_callback(kl_log_callback callback, void *user) {
    kli_lock(&lock);
    log_callback = callback;
    log_user = user;
    kli_unlock(&lock);
}
