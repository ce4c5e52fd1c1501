#include "addons/record/capture_memory.h"

#include <inttypes.h>

#include "addons/instruments/instruments.h"
#include "base/log.h"

bool kli_holds_address(const kli_backend *backend, const void *bytes, size_t size) {
    for (size_t at = 0; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
        uint64_t word;
        const char *start;
        size_t length;
        memcpy(&word, (const char *)bytes + at, sizeof word);
        bool is_plausible = word >> 20 && !(word >> 48);
        if (is_plausible &&
            kli_instruments_of(backend)->find_allocation((const void *)word, &start, &length))
            return true;
    }
    return false;
}

static kl_status list_arguments(kli_arena *arena, const kli_watched *launch,
                                kli_launch_memory *memory) {
    const kli_model *model = &launch->call->kernel->model;
    size_t count = launch->typed ? launch->typed->count : model->parameter_count;
    for (size_t i = model->first_argument; i < count; i++) {
        kli_argument argument = {.value = launch->call->env.args[i]};
        if (launch->typed) {
            const kl_arg *given = &launch->typed->items[i];
            argument.parameter = (kl_parameter){
                .name = kli_format(arena, "arg%zu", i), .type = given->type, .size = given->size};
        } else {
            argument.parameter = model->spec.parameters[i];
        }
        if (argument.parameter.type == KL_TYPE_POINTER)
            memcpy(&argument.start, argument.value, sizeof argument.start);
        KLI_NEED(argument.parameter.name && KLI_PUSH(arena, memory->arguments, argument));
    }
    return KL_OK;
}

static bool can_be_replayed(const kli_call *call, const kli_argument *argument) {
    const kl_parameter *p = &argument->parameter;
    if (argument->start)
        return p->element_type != KL_TYPE_POINTER && p->element_type != KL_TYPE_HANDLE;
    /* klgen has looked into the structs of a generated kernel. */
    if (p->type == KL_TYPE_BYTES && call->kernel->origin != KLI_GENERATED)
        return !kli_holds_address(call->ref.backend, argument->value, p->size);
    return p->type != KL_TYPE_HANDLE;
}

static kl_status refuse_handles(kli_arena *arena, const kli_call *call,
                                const kli_launch_memory *memory) {
    kli_text names = {.arena = arena};
    KLI_EACH (argument, memory->arguments) {
        const kl_parameter *p = &argument->parameter;
        if (!can_be_replayed(call, argument))
            kli_text_format(&names, "%s'%s' (%s)", names.length ? ", " : "", p->name,
                            p->type_name ? p->type_name : kli_type_name(p->type));
    }
    KLI_NEED(!names.failed);
    if (!names.length)
        return KL_OK;
    return KLI_FAIL(
        KL_ERROR_UNSUPPORTED,
        "pointers inside structs or buffers, textures and tensor maps cannot be replayed: %s",
        names.bytes);
}

/* Mapped segments that follow each other count as one allocation here. */
static bool fits(const kli_backend *backend, const char *pointer, size_t size) {
    const char *start;
    size_t length;
    if (!kli_instruments_of(backend)->find_allocation(pointer, &start, &length))
        return true;
    while ((size_t)(start + length - pointer) < size)
        if (!kli_instruments_of(backend)->find_allocation(start + length, &start, &length))
            return false;
    return true;
}

static kl_status measure(const kli_call *call, const kli_expr *length, kli_argument *argument) {
    const kl_parameter *p = &argument->parameter;
    const kli_backend *backend = call->ref.backend;
    if (length) {
        int64_t count;
        KLI_TRY(kli_eval_integer(length, &call->env, &count));
        if (__builtin_mul_overflow(count, p->element_size ? p->element_size : 1, &argument->size) ||
            !fits(backend, argument->start, argument->size))
            return KLI_FAIL(KL_ERROR_SPEC,
                            "the %" PRId64
                            " elements that 'buffers' gives '%s' do not fit in its allocation",
                            count, p->name);
        return KL_OK;
    }
    const char *start;
    size_t size;
    if (!kli_instruments_of(backend)->find_allocation(argument->start, &start, &size))
        return KLI_FAIL(KL_ERROR_SPEC,
                        "'%s' is in no known allocation; give its length in the spec's 'buffers'",
                        p->name);
    argument->size = (size_t)(start + size - argument->start);
    kli_log(KL_LOG_WARNING,
            "%s: '%s' has no length in the spec's 'buffers', so the rest of its allocation is "
            "captured (%zu bytes)",
            call->kernel->model.spec.name, p->name, argument->size);
    return KL_OK;
}

/* An empty buffer at the end of another, as in (begin, end), belongs to it. */
static bool extends(const kli_region *region, const kli_argument *argument) {
    return argument->start < region->end ||
           (argument->start == region->end && (!argument->size || region->start == region->end));
}

static kl_status join_regions(kli_arena *arena, kli_launch_memory *memory) {
    KLI_NEED(memory->regions.items = KLI_NEW(arena, kli_region, memory->arguments.count));
    for (kli_region *last = NULL;;) {
        kli_argument *lowest = NULL;
        KLI_EACH (argument, memory->arguments)
            if (argument->start && !argument->region &&
                (!lowest || argument->start < lowest->start))
                lowest = argument;
        if (!lowest)
            return KL_OK;
        if (!last || !extends(last, lowest))
            *(last = &memory->regions.items[memory->regions.count++]) =
                (kli_region){.start = lowest->start, .end = lowest->start};
        if (last->end < lowest->start + lowest->size)
            last->end = lowest->start + lowest->size;
        lowest->region = last;
    }
}

kl_status kli_find_memory(kli_arena *arena, const kli_watched *launch, kli_launch_memory *memory) {
    const kli_model *model = &launch->call->kernel->model;
    KLI_TRY(list_arguments(arena, launch, memory));
    KLI_TRY(refuse_handles(arena, launch->call, memory));
    size_t index = model->first_argument;
    KLI_EACH (argument, memory->arguments) {
        if (argument->start)
            KLI_TRY(measure(launch->call, launch->typed ? NULL : model->lengths[index], argument));
        index++;
    }
    return join_regions(arena, memory);
}
