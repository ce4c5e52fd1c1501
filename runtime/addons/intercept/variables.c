/* nvcc's variables are the owners. A variant reaches a mutable one through its address, and has a
 * copy of each constant, which follows every write. */
#include <sys/param.h>

#include "addons/intercept/registry.h"
#include "base/settings.h"
#include "launch/addons.h"
#include "launch/symbols.h"

/* nvcc's storage of a variable in one context. It is the oldest of the variable's places. */
typedef struct owner {
    kli_place place;
    kli_symbol *symbol;
    kli_variables *variables;
} owner;

static char owners_mark; /* the module of a binary that stands for nvcc's */

static const owner *owner_of(const kli_place *place) {
    while (place->next)
        place = place->next;
    return place->binary->module == &owners_mark ? (const owner *)place : NULL;
}

static kl_status copy_to(const kli_place *place, const owner *from, kl_stream stream) {
    return kli_gpu_backend.copy(place->address, from->place.address,
                                MIN(place->size, from->place.size), stream);
}

/* The program has put its earlier writes before this launch, unless they are on another stream. */
static kl_status copy_first(kli_place *place, const owner *from, kl_stream stream) {
    kli_symbol *symbol = from->symbol;
    if (kli_gpu_backend.graph_capture(stream) ||
        (symbol->was_written_async && symbol->async_stream != stream)) {
        kl_intercept_escape(symbol->host);
        return KL_OK;
    }
    KLI_TRY(copy_to(place, from, stream));
    KLI_TRY(kli_gpu_backend.wait(stream));
    place->is_copied = true;
    return KL_OK;
}

static kl_status copy_constants(kli_call *call, kl_stream stream) {
    KLI_HOLD(&call->state->variables->lock);
    KLI_ENTER(&call->ref);
    KLI_EACH (each, call->binary->symbols) {
        const owner *from = *each ? owner_of((*each)->variable->places) : NULL;
        if (!from || &from->place == *each)
            continue;
        KLI_TRY((*each)->is_copied || from->symbol->has_escaped ? KL_OK
                                                                : copy_first(*each, from, stream));
        KLI_TRY(from->symbol->has_escaped ? copy_to(*each, from, stream) : KL_OK);
        call->is_fleeting |= from->symbol->has_escaped;
    }
    return KL_OK;
}

static kl_status add_owner(kli_symbol *symbol, kli_variables *variables, kli_binary *binary) {
    const kl_cudart *cudart = symbol->module->cudart;
    void *address;
    bool had_error = cudart->peek_at_error();
    if (cudart->symbol_address(&address, symbol->host)) {
        if (!had_error)
            cudart->take_error();
        return KLI_FAIL(KL_ERROR_DRIVER, "the CUDA runtime has no address for '%s'", symbol->name);
    }
    kli_device_variable *variable = kli_variable_for(variables, kli_hash_name(symbol->name));
    owner *own = KLI_NEW(&kli_registry_arena, owner, 1);
    KLI_NEED(variable && own);
    if (variable->places)
        return KL_OK;
    *own =
        (owner){{NULL, variable, binary, address, symbol->size, .is_shared = !symbol->is_constant},
                symbol,
                variables};
    variable->places = &own->place;
    return KL_OK;
}

static bool can_change(const kli_symbol *symbol) {
    size_t position = 0;
    for (const kl_intercepted_file *file; (file = kli_next_file(symbol->module, &position));)
        if (kli_is_one_of(symbol->name, file->variables))
            return true;
    return false;
}

/* The variables stay for good, since the symbols point to them. */
static kl_status own_variables(kli_variables *variables, kli_context *context) {
    kli_fat_binary *module;
    KLI_HOLD(&kli_registry_lock);
    KLI_TRY(kli_module_of_group(variables->group, &module));
    if (!module || context->ref.backend != &kli_gpu_backend)
        return KL_OK;
    KLI_ENTER(&context->ref);
    kli_binary *binary = KLI_NEW(&kli_registry_arena, kli_binary, 1);
    KLI_NEED(binary);
    binary->context = context;
    binary->module = &owners_mark;
    KLI_EACH (symbol, module->symbols)
        KLI_TRY(can_change(*symbol) ? add_owner(*symbol, variables, binary) : KL_OK);
    variables->users++;
    variables->copy_constants = copy_constants;
    for (const kli_device_variable *variable = variables->first; variable;
         variable = variable->next) {
        kli_symbol *symbol = ((owner *)variable->places)->symbol;
        symbol->has_escaped |= !KLI_PUSH(&kli_registry_arena, symbol->places, variable->places);
    }
    return KL_OK;
}

const kli_addon kli_intercept_addon = {.own_variables = own_variables};

void kl_intercept_escape(const void *host) {
    kli_symbol *symbol = kli_find_symbol(host);
    if (symbol && symbol->is_constant && !atomic_exchange(&symbol->has_escaped, true))
        kli_generation++;
}

static kl_status pass_on(const owner *from, const kli_context_ref *ref, kl_stream stream,
                         bool is_async) {
    KLI_HOLD(&from->variables->lock);
    KLI_ENTER(ref);
    const kli_place *first = from->place.variable->places;
    for (const kli_place *place = first; place != &from->place; place = place->next)
        KLI_TRY(copy_to(place, from, stream));
    return is_async || first == &from->place ? KL_OK : kli_gpu_backend.wait(stream);
}

/* Gives its owner in that context, if libkl knows it there. */
static const owner *note_write(kli_symbol *symbol, uint64_t home_id, kl_stream stream,
                               bool is_async) {
    KLI_HOLD(&kli_registry_lock);
    if (!symbol->places.count && !can_change(symbol))
        symbol->module->is_off = true;
    if (is_async) {
        /* No launch is on a stream with the symbol's address. */
        symbol->async_stream = symbol->was_written_async && symbol->async_stream != stream
                                   ? (kl_stream)symbol
                                   : stream;
        symbol->was_written_async = true;
    }
    KLI_EACH (place, symbol->places)
        if (((owner *)*place)->variables->home_id == home_id)
            return (owner *)*place;
    return NULL;
}

void kl_intercept_write(const void *host, kl_stream stream, bool is_async) {
    kli_symbol *symbol = kli_find_symbol(host);
    kli_context_ref ref;
    if (!symbol)
        return;
    if (kli_gpu_backend.find_context(stream, KLI_ANY_DEVICE, &ref) != KL_OK ||
        kli_gpu_backend.graph_capture(stream)) {
        kl_intercept_escape(host);
        return;
    }
    kli_gpu_backend.settle(&ref);
    const owner *from = note_write(symbol, ref.home_id, stream, is_async);
    if (from && symbol->is_constant && pass_on(from, &ref, stream, is_async) != KL_OK)
        kl_intercept_escape(host);
}
