#include "base/error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_key_t message_key;
static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static _Thread_local bool message_lost;

static void create_key(void) {
    pthread_key_create(&message_key, free);
}

void kli_set_error(const char *format, ...) {
    pthread_once(&key_once, create_key);
    char *message;
    va_list values;
    va_start(values, format);
    message_lost = vasprintf(&message, format, values) < 0;
    va_end(values);
    if (message_lost)
        return;
    char *previous = pthread_getspecific(message_key);
    message_lost = pthread_setspecific(message_key, message) != 0;
    free(message_lost ? message : previous);
}

const char *kl_last_error(void) {
    pthread_once(&key_once, create_key);
    const char *message = message_lost ? "out of host memory" : pthread_getspecific(message_key);
    return message ? message : "";
}
