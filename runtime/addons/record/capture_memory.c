#include "addons/record/capture_memory.h"

#include <inttypes.h>

#include "addons/auto/code/fields.h"
#include "addons/instruments/instruments.h"
#include "base/log.h"

enum {
    LARGE_ALLOCATION = 64 << 20
};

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

static bool is_handle(kl_type type) {
    return type == KL_TYPE_POINTER || type == KL_TYPE_HANDLE;
}

/* Each that is followed becomes zeros in the struct. One that is in no allocation, such as one to
 * the host's copy of an array, stays as it is. */
static kl_status follow_members(kli_arena *arena, const kli_call *call, size_t index,
                                kli_launch_memory *memory) {
    kl_parameter holder = memory->arguments.items[index].parameter;
    char *bytes = kli_strndup(arena, memory->arguments.items[index].value, holder.size);
    KLI_NEED(memory->arguments.items[index].value = bytes);
    bool has_pointers = false;
    bool has_handles = false;
    for (const kl_member *m = call->kernel->model.spec.members; m->name; m++) {
        if (!is_handle(m->type) || !kli_is_member_of(m, &holder) ||
            m->offset + sizeof(void *) > holder.size)
            continue;
        kli_argument member = {{m->name, m->type, sizeof(void *), .element_type = m->element_type,
                                .element_size = m->element_size},
                               .holder = index,
                               .at = m->offset};
        memcpy(&member.start, bytes + m->offset, sizeof member.start);
        has_pointers = true;
        has_handles |= m->type == KL_TYPE_HANDLE;
        bool is_known = kli_holds_address(call->ref.backend, &member.start, sizeof member.start);
        if (m->type == KL_TYPE_POINTER && member.start && !is_known)
            kli_log(KL_LOG_INFO,
                    "%s: '%s' points into no known allocation, so kltune cannot replay a kernel "
                    "that follows it",
                    call->kernel->model.spec.name, m->name);
        if (m->type == KL_TYPE_HANDLE || is_handle(m->element_type) || !is_known)
            continue;
        memset(bytes + m->offset, 0, sizeof member.start);
        KLI_NEED(KLI_PUSH(arena, memory->arguments, member));
    }
    memory->arguments.items[index].is_followed =
        has_pointers && !has_handles && !kli_holds_address(call->ref.backend, bytes, holder.size);
    return KL_OK;
}

static bool can_be_replayed(const kli_call *call, const kli_argument *argument) {
    const kl_parameter *p = &argument->parameter;
    if (argument->start)
        return !is_handle(p->element_type);
    /* klgen has looked into the structs of a generated kernel. */
    if (p->type == KL_TYPE_BYTES && call->kernel->origin != KLI_GENERATED)
        return !kli_holds_address(call->ref.backend, argument->value, p->size);
    return p->type != KL_TYPE_HANDLE || argument->is_followed;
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
    return KLI_FAIL(KL_ERROR_UNSUPPORTED,
                    "textures, tensor maps and buffers that hold pointers cannot be replayed: %s",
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
    argument->before = (size_t)(argument->start - start);
    kli_log(
        KL_LOG_DEBUG,
        "%s: '%s' has no length in the spec's 'buffers', so its allocation is captured (%zu bytes)",
        call->kernel->model.spec.name, p->name, size);
    return KL_OK;
}

static const char *first_byte(const kli_argument *argument) {
    return argument->start - argument->before;
}

/* An empty buffer at the end of another, as in (begin, end), belongs to it. */
static bool extends(const kli_region *region, const kli_argument *argument) {
    return first_byte(argument) < region->end ||
           (argument->start == region->end && (!argument->size || region->start == region->end));
}

static kl_status join_regions(kli_arena *arena, bool is_intercepted, kli_launch_memory *memory) {
    KLI_NEED(memory->regions.items = KLI_NEW(arena, kli_region, memory->arguments.count));
    for (kli_region *last = NULL;;) {
        kli_argument *lowest = NULL;
        KLI_EACH (argument, memory->arguments)
            if (argument->start && !argument->region &&
                (!lowest || first_byte(argument) < first_byte(lowest)))
                lowest = argument;
        if (!lowest)
            return KL_OK;
        if (!last || !extends(last, lowest))
            *(last = &memory->regions.items[memory->regions.count++]) =
                (kli_region){.start = first_byte(lowest), .end = lowest->start};
        if (last->end < lowest->start + lowest->size)
            last->end = lowest->start + lowest->size;
        last->is_carved |=
            (lowest->before || is_intercepted) && lowest->before + lowest->size >= LARGE_ALLOCATION;
        lowest->region = last;
    }
}

kl_status kli_find_memory(kli_arena *arena, const kli_watched *launch, kli_launch_memory *memory) {
    const kli_model *model = &launch->call->kernel->model;
    KLI_TRY(list_arguments(arena, launch, memory));
    memory->own_count = memory->arguments.count;
    for (size_t i = 0; i < memory->own_count; i++)
        if (memory->arguments.items[i].parameter.type == KL_TYPE_HANDLE)
            KLI_TRY(follow_members(arena, launch->call, i, memory));
    KLI_TRY(refuse_handles(arena, launch->call, memory));
    for (size_t i = 0; i < memory->arguments.count; i++) {
        bool has_length = !launch->typed && i < memory->own_count;
        if (memory->arguments.items[i].start)
            KLI_TRY(measure(launch->call,
                            has_length ? model->lengths[model->first_argument + i] : NULL,
                            &memory->arguments.items[i]));
    }
    return join_regions(arena, launch->call->kernel->use_original != NULL, memory);
}
