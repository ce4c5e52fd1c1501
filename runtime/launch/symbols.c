#include "launch/symbols.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/log.h"
#include "launch/addons.h"

static pthread_mutex_t groups_lock = PTHREAD_MUTEX_INITIALIZER;
static kli_variables *groups;

kl_status kli_variables_join(const kl_kernel *kernel, kli_context *context,
                             kli_variables **variables) {
    uint64_t home_id = context->ref.home_id;
    uint64_t group = kernel->variable_group ? kernel->variable_group : (uintptr_t)kernel;
    KLI_HOLD(&groups_lock);
    kli_variables *found = groups;
    while (found && (found->group != group || found->home_id != home_id))
        found = found->next;
    if (!found) {
        KLI_NEED(found = malloc(sizeof *found));
        *found = (kli_variables){groups, group, home_id, .lock = PTHREAD_MUTEX_INITIALIZER};
        groups = found;
    }
    const kli_addon *owner = (*variables = found)->users++ ? NULL : KLI_ADDON(own_variables, NULL);
    return owner ? owner->own_variables(found, context) : KL_OK;
}

void kli_variables_leave(kli_variables *variables) {
    KLI_HOLD(&groups_lock);
    if (!variables || --variables->users)
        return;
    kli_variables **link = &groups;
    while (*link != variables)
        link = &(*link)->next;
    *link = variables->next;
    for (kli_device_variable *gone; (gone = variables->first); free(gone)) {
        variables->first = gone->next;
        free(gone->bytes);
    }
    free(variables);
}

kli_device_variable *kli_variable_for(kli_variables *variables, uint64_t key) {
    kli_device_variable **link = &variables->first;
    while (*link && (*link)->key != key)
        link = &(*link)->next;
    if (!*link && (*link = calloc(1, sizeof **link)))
        (*link)->key = key;
    return *link;
}

static kl_status add_place(kli_place wanted, kli_place **place) {
    kli_device_variable *variable = wanted.variable;
    KLI_NEED(variable && (*place = KLI_NEW(&wanted.binary->retired.arena, kli_place, 1)));
    wanted.next = variable->places;
    variable->places = memcpy(*place, &wanted, sizeof wanted);
    return variable->size ? wanted.binary->context->ref.backend->copy_aside(
                                wanted.address, variable->bytes, MIN(variable->size, wanted.size))
                          : KL_OK;
}

static kl_status aim_pointer(kli_binary *binary, const char *name, kli_place **owner) {
    const kli_backend *backend = binary->context->ref.backend;
    struct {
        void *address;
        uint64_t size, key;
    } own;
    void *pointer;
    KLI_TRY(backend->find_symbol(binary->module, name, &pointer, &(size_t){0}));
    KLI_TRY(backend->copy_aside(&own, pointer, sizeof own));
    kli_device_variable *variable = kli_variable_for(binary->variables, own.key);
    for (*owner = variable ? variable->places : NULL; *owner; *owner = (*owner)->next)
        if ((*owner)->is_shared && (*owner)->size == own.size)
            return backend->copy_aside(pointer, &(*owner)->address, sizeof own.address);
    binary->flags |= KLI_STAYS_LOADED;
    return add_place((kli_place){NULL, variable, binary, own.address, own.size, .is_shared = true},
                     owner);
}

static kl_status find_place(kli_binary *binary, const kl_symbol *symbol, const char *lowered,
                            kli_place **place) {
    kli_place own = {.variable = kli_variable_for(binary->variables, kli_hash_name(symbol->name)),
                     .binary = binary};
    KLI_EACH (shared, binary->symbols)
        if (*shared && (*shared)->variable == own.variable)
            return *place = *shared, KL_OK;
    KLI_TRY(binary->context->ref.backend->find_symbol(binary->module, lowered, &own.address,
                                                      &own.size));
    return add_place(own, place);
}

kl_status kli_symbols_connect(const kli_call *call, const kli_image *image, kli_binary *binary) {
    const kl_symbol *symbols = call->kernel->model.spec.symbols;
    binary->variables = call->state->variables;
    KLI_HOLD(&binary->variables->lock);
    for (const kl_symbol *symbol = symbols; symbol->name; symbol++)
        KLI_NEED(KLI_PUSH(&binary->retired.arena, binary->symbols, NULL));
    const char *const *lowered = image->lowered_names.items + 1;
    for (size_t i = 0; i + 1 < image->lowered_names.count; i++) {
        kli_place *owner;
        if (!call->kernel->variable_group || !strstr(lowered[i], KLI_POINTER))
            continue;
        KLI_TRY(aim_pointer(binary, lowered[i], &owner));
        KLI_NEED(KLI_PUSH(&binary->retired.arena, binary->symbols, owner));
    }
    for (size_t i = 0; i < binary->symbols.count && symbols[i].name; i++)
        if (symbols[i].use != KL_SYMBOL_UNUSED)
            KLI_TRY(find_place(binary, &symbols[i], *lowered++, &binary->symbols.items[i]));
    return KL_OK;
}

void kli_symbols_forget(const kli_binary *binary) {
    if (!binary->variables)
        return;
    KLI_HOLD(&binary->variables->lock);
    for (kli_device_variable *each = binary->variables->first; each; each = each->next)
        for (kli_place **link = &each->places; *link;)
            if ((*link)->binary == binary)
                *link = (*link)->next;
            else
                link = &(*link)->next;
}

static kl_status write_place(kli_place *place, size_t size, kl_stream stream) {
    const kli_device_variable *value = place->variable;
    if (value->graph_capture) {
        place->binary->flags |= KLI_STAYS_LOADED;
        place->graph_write = value->graph_write;
    }
    return place->binary->context->ref.backend->copy(
        place->address, value->graph_capture ? value->graph_bytes : value->bytes,
        MIN(size, place->size), stream);
}

static kl_status check_is_set(const kl_spec *spec, const kl_symbol *symbol,
                              const kli_place *place) {
    if (symbol->use == KL_SYMBOL_AWAITED && !place->variable->size)
        return KLI_FAIL(KL_ERROR_ARGUMENT,
                        "the source's host code writes '%s', which a launcher does not see; call "
                        "its kl_set_ function first",
                        symbol->name);
    if (symbol->use == KL_SYMBOL_REQUIRED && !place->variable->size)
        kli_log(KL_LOG_WARNING,
                "%s: symbol '%s' was never set in this context, so it is all zeros; call its "
                "kl_set_ function, since a launcher does not see cudaMemcpyToSymbol",
                spec->name, symbol->name);
    return KL_OK;
}

KLI_APART kl_status kli_symbols_before_launch(kli_call *call, kl_stream stream) {
    const kl_spec *spec = &call->kernel->model.spec;
    kli_variables *variables = call->state->variables;
    KLI_TRY(variables->copy_constants ? variables->copy_constants(call, stream) : KL_OK);
    uint64_t graph = variables->were_set_in_graph ? call->ref.backend->graph_capture(stream) : 0;
    if (call->state->symbols_checked && !graph)
        return KL_OK;
    KLI_HOLD(&variables->lock);
    KLI_ENTER(&call->ref);
    for (size_t i = 0; !call->state->symbols_checked && spec->symbols[i].name; i++)
        KLI_TRY(check_is_set(spec, &spec->symbols[i], call->binary->symbols.items[i]));
    call->state->symbols_checked = true;
    /* A graph that sets a symbol must also set it in a binary that was loaded after that. */
    KLI_EACH (place, call->binary->symbols)
        if (graph && *place && (*place)->variable->graph_capture == graph &&
            (*place)->graph_write != (*place)->variable->graph_write)
            KLI_TRY(write_place(*place, (*place)->variable->size, stream));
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

static kl_status remember(kli_device_variable *value, const void *values, size_t size,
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

kl_status kli_symbol_set(const kli_call *call, const kl_symbol *symbol, const void *values,
                         size_t size) {
    kli_variables *variables = call->state->variables;
    KLI_HOLD(&variables->lock);
    KLI_ENTER(&call->ref);
    kl_stream stream = call->policy->stream;
    kli_device_variable *variable = kli_variable_for(variables, kli_hash_name(symbol->name));
    KLI_NEED(variable);
    KLI_TRY(remember(variable, values, size, call->ref.backend->graph_capture(stream)));
    if (variable->graph_capture)
        variables->were_set_in_graph = true;
    for (kli_place *place = variable->places; place; place = place->next)
        KLI_TRY(write_place(place, size, stream));
    return KL_OK;
}

kl_status kli_symbol_get(const kli_call *call, const kl_symbol *symbol, void *values, size_t size,
                         bool *is_known) {
    const kli_backend *backend = call->ref.backend;
    if (backend->graph_capture(call->policy->stream))
        return KLI_FAIL(KL_ERROR_UNSUPPORTED,
                        "a getter waits, which a graph capture forbids; call it before or after");
    KLI_ENTER(&call->ref);
    /* Before the lock, which other threads' launches may need for this stream to end. */
    KLI_TRY(backend->wait(call->policy->stream));
    KLI_HOLD(&call->state->variables->lock);
    const kli_device_variable *variable =
        kli_variable_for(call->state->variables, kli_hash_name(symbol->name));
    KLI_NEED(variable);
    const kli_place *best = NULL;
    for (const kli_place *place = variable->places; place; place = place->next)
        best = place->size >= size && (!best || place->is_shared) ? place : best;
    if (!best && variable->bytes && variable->size >= size)
        memcpy(values, variable->bytes, size);
    *is_known = best || variable->size >= size;
    return best ? backend->copy_aside(values, best->address, size) : KL_OK;
}
