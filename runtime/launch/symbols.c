#include "launch/symbols.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/log.h"

kl_status kli_symbols_replay(const kli_call *call, const kli_image *image, kli_binary *binary) {
    const kli_model *model = &call->kernel->model;
    KLI_NEED(binary->symbols =
                 KLI_NEW(&binary->retired.arena, kli_symbol_place, model->symbol_count));
    const char *const *lowered = image->lowered_names.items + 1;
    for (size_t i = 0; i < model->symbol_count; i++) {
        const kli_symbol_value *value = &call->state->symbols->of[i];
        kli_symbol_place *place = &binary->symbols[i];
        if (model->spec.symbols[i].use == KL_SYMBOL_UNUSED)
            continue;
        KLI_TRY(call->ref.backend->find_symbol(binary->module, *lowered++, &place->address,
                                               &place->size));
        if (value->size)
            KLI_TRY(call->ref.backend->copy_aside(place->address, value->bytes,
                                                  MIN(value->size, place->size)));
    }
    return KL_OK;
}

static kl_status write_symbol(kli_binary *binary, size_t index, const kli_symbol_value *value,
                              size_t size, kl_stream stream) {
    kli_symbol_place *place = &binary->symbols[index];
    if (value->graph_capture) {
        binary->flags |= KLI_STAYS_LOADED;
        place->graph_write = value->graph_write;
    }
    return binary->context->ref.backend->copy(
        place->address, value->graph_capture ? value->graph_bytes : value->bytes,
        MIN(size, place->size), stream);
}

KLI_APART kl_status kli_symbols_before_launch(const kli_call *call, kl_stream stream) {
    const kli_model *model = &call->kernel->model;
    kli_symbol_values *values = call->state->symbols;
    uint64_t graph = values->were_set_in_graph ? call->ref.backend->graph_capture(stream) : 0;
    if (values->were_checked && !graph)
        return KL_OK;
    KLI_HOLD(&call->kernel->lock);
    KLI_ENTER(&call->ref);
    for (size_t i = 0; i < model->symbol_count; i++) {
        const kli_symbol_value *value = &values->of[i];
        if (!values->were_checked && model->spec.symbols[i].use == KL_SYMBOL_REQUIRED &&
            !value->size)
            kli_log(KL_LOG_WARNING,
                    "%s: symbol '%s' was never set in this context, so it is all zeros",
                    model->spec.name, model->spec.symbols[i].name);
        /* A graph that sets a symbol must also set it in a binary that was loaded after that. */
        if (graph && value->graph_capture == graph &&
            call->binary->symbols[i].graph_write != value->graph_write)
            KLI_TRY(write_symbol(call->binary, i, value, value->size, stream));
    }
    values->were_checked = true;
    return KL_OK;
}

/* A graph reads its copies each time it runs, so these outlive even the kernel. */
static const char *lasting_copy(const char *bytes, size_t size) {
    typedef struct copy {
        const char *bytes;
        size_t size;
    } copy;
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static kli_arena arena;
    static KLI_LIST(copy) copies;
    KLI_HOLD(&lock);
    KLI_EACH (known, copies)
        if (known->size == size && memcmp(known->bytes, bytes, size) == 0)
            return known->bytes;
    copy made = {kli_strndup(&arena, bytes, size), size};
    return made.bytes && KLI_PUSH(&arena, copies, made) ? made.bytes : NULL;
}

static kl_status remember(kli_symbol_value *value, const void *values, size_t size,
                          uint64_t graph) {
    if (size > value->size) {
        char *larger = realloc(value->bytes, size);
        KLI_NEED(larger);
        value->bytes = larger;
        value->size = size;
    }
    memcpy(value->bytes, values, size);
    value->graph_capture = 0;
    if (graph)
        KLI_NEED(value->graph_bytes = lasting_copy(value->bytes, value->size));
    value->graph_capture = graph;
    value->graph_write++;
    return KL_OK;
}

kl_status kli_symbol_set(const kli_call *call, size_t index, const void *values, size_t size) {
    const kl_symbol *symbol = &call->kernel->model.spec.symbols[index];
    size_t room = symbol->size ? symbol->size : PTRDIFF_MAX;
    if (size > room)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "%zu bytes do not fit in the %zu of symbol '%s'", size,
                        room, symbol->name);
    if (!size || symbol->use == KL_SYMBOL_UNUSED)
        return KL_OK;
    if (!values)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "the values for symbol '%s' are NULL", symbol->name);
    KLI_HOLD(&call->kernel->lock);
    KLI_ENTER(&call->ref);
    kl_stream stream = call->policy->stream;
    kli_symbol_value *value = &call->state->symbols->of[index];
    KLI_TRY(remember(value, values, size, call->ref.backend->graph_capture(stream)));
    if (value->graph_capture)
        call->state->symbols->were_set_in_graph = true;
    for (const kli_state *state = call->kernel->states; state; state = state->next)
        for (kli_binary *binary = state->binaries; binary; binary = binary->next)
            if (binary->module && state->context->ref.home_id == call->state->context->ref.home_id)
                KLI_TRY(write_symbol(binary, index, value, size, stream));
    return KL_OK;
}
