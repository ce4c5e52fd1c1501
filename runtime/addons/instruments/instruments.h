/* The part of a backend that only add-ons and kltune use. Its calls need the context entered, as
 * the others do. */
#ifndef KLI_INSTRUMENTS_H
#define KLI_INSTRUMENTS_H

#include "cuda/backend.h"

typedef void *kli_event;

typedef enum kli_activity {
    KLI_IDLE,
    KLI_BUSY,
    KLI_UNKNOWABLE /* now and later */
} kli_activity;

typedef struct kli_instruments {
    /* Host memory that kernels can reach, and that copies move at full speed without waiting. */
    kl_status (*allocate_pinned)(void **pointer, size_t size);
    void (*release_pinned)(void *pointer);

    /* False if the pointer lies in no allocation that the backend knows. */
    bool (*find_allocation)(const void *pointer, const char **start, size_t *size);

    /* Notes when the stream gets here. A NULL event is created first. */
    kl_status (*mark)(kli_event *event, kl_stream stream);
    bool (*has_passed)(kli_event event);

    /* Waits for `end`. */
    kl_status (*elapsed)(kli_event start, kli_event end, double *milliseconds);
    void (*drop_event)(kli_event event);

    /* Whether any stream of the context has work. It never waits. One thread at a time. */
    kli_activity (*activity)(const kli_context_ref *ref, kl_stream stream);
} kli_instruments;

const kli_instruments *kli_instruments_of(const kli_backend *backend);

#endif
