#include <sys/param.h>

#include "replay/replay.h"
#include "spec/config.h"

enum {
    MOST_GROWTH = 1 << 30 /* bytes, of a buffer whose length depends on the configuration */
};

kl_status replay_open(replay *r, const capture *c, const replay_options *options) {
    *r = (replay){.capture = c, .options = options};
    int device = options->device;
    KLI_TRY(kli_find_backend(KL_LOCATION_DEFAULT, &r->backend));
    if (options->wraps) {
        int count;
        KLI_TRY(r->backend->count_devices(&count));
        device %= count;
    }
    r->tools = (tools){r->backend, .policy = {.device = device, .has_device = true},
                       .strictness = options->strictness};
    kli_context_ref ref;
    KLI_TRY(r->backend->find_context(NULL, device, &ref));
    /* The worker never leaves it. */
    KLI_TRY(r->backend->enter(&ref, &(kli_entered){0}));
    return r->backend->describe(&ref, &r->device);
}

/* What is only copied from and compared with can stay on the host, if the device is full. */
static kl_status allocate(const replay *r, size_t size, bool may_spill, char **memory) {
    KLI_TRY(tools_allocate(&r->tools, size + KLI_CAPTURE_ALIGNMENT, may_spill, memory));
    *memory += -(uintptr_t)*memory % KLI_CAPTURE_ALIGNMENT;
    return KL_OK;
}

typedef struct upload {
    const replay *replay;
    char *destination;
} upload;

static kl_status to_device(const void *bytes, size_t offset, size_t size, void *user) {
    const upload *u = user;
    KLI_TRY(u->replay->backend->copy(u->destination + offset, bytes, size, NULL));
    return u->replay->backend->wait(NULL);
}

static kl_status load(replay *r, size_t index, const data_file *file, char **memory) {
    const device_region *on_device = &r->regions[index];
    size_t size = r->capture->regions.items[index].size;
    size_t end = on_device->data + on_device->room;
    char guard[GUARD + KLI_CAPTURE_ALIGNMENT];
    memset(guard, GUARD_BYTE, sizeof guard);
    KLI_TRY(allocate(r, on_device->size, true, memory));
    upload u = {r, *memory};
    KLI_TRY(to_device(guard, 0, on_device->data, &u));
    KLI_TRY(to_device(guard, end, on_device->size - end, &u));
    if (on_device->room > size) {
        pieces zeros = {0};
        add_bytes(&heap, &zeros, (uint64_t[3]){on_device->data + size}, on_device->room - size,
                  (piece){0});
        KLI_TRY(tools_run(&r->tools, FILL, 0, (bases){.got = *memory}, &zeros));
    }
    u.destination += on_device->data;
    return read_data(file, size, to_device, &u);
}

/* In bytes; 0 if its length is fixed, or has no value. */
static size_t needed_for(const replay *r, size_t argument, const kli_value *config) {
    const capture *c = r->capture;
    kli_env env = {.config = config, .device = &r->device, .problem = c->problem};
    int64_t count;
    size_t bytes;
    if (!c->model->lengths[argument] ||
        kli_eval_integer(c->model->lengths[argument], &env, &count) != KL_OK || count < 0)
        return 0;
    return __builtin_mul_overflow(count, c->arguments.items[argument].element.size, &bytes)
               ? PTRDIFF_MAX
               : bytes;
}

/* Gives each tunable in turn the value that needs most. */
static size_t most_needed(const replay *r, size_t argument) {
    const kli_model *model = r->capture->model;
    kli_value config[KLI_MAX_TUNABLES];
    kli_config_default(model, config);
    size_t most = needed_for(r, argument, config);
    for (size_t step = 0; model->lengths[argument] && step < 2 * model->tunables.count; step++) {
        size_t tunable = step % model->tunables.count;
        kli_value best = config[tunable];
        EACH (value, model->tunables.items[tunable].values) {
            config[tunable] = *value;
            size_t bytes = needed_for(r, argument, config);
            best = bytes > most ? *value : best;
            most = MAX(most, bytes);
        }
        config[tunable] = best;
    }
    return most;
}

static void make_room(replay *r) {
    const capture *c = r->capture;
    for (size_t i = 0; i < c->regions.count; i++)
        r->regions[i] =
            (device_region){.room = c->regions.items[i].size,
                            .changes = c->regions.items[i].reference.path || c->doubts_reference};
    for (size_t i = 0; i < c->arguments.count; i++) {
        const argument *a = &c->arguments.items[i];
        size_t most = a->bytes ? 0 : MIN(most_needed(r, i), a->size + MOST_GROWTH);
        if (most > a->size) {
            r->regions[a->region].room = MAX(r->regions[a->region].room, a->offset + most);
            r->regions[a->region].changes = true;
        }
    }
    EACH (a, c->buffers)
        r->regions[(*a)->region].changes |= is_scratch(c, r->options, (*a)->name);
}

/* Launches that are timed together each get their own outputs, as far as those stay in the cache.
 */
static void lay_out(replay *r) {
    size_t changing = 1;
    bool changes_symbols = false;
    r->regions = NEW(device_region, r->capture->regions.count);
    make_room(r);
    for (size_t i = 0; i < r->capture->regions.count; i++) {
        const region *given = &r->capture->regions.items[i];
        device_region *on_device = &r->regions[i];
        on_device->data = GUARD + given->misalignment;
        on_device->size = on_device->data + on_device->room + GUARD;
        on_device->size += -on_device->size % KLI_CAPTURE_ALIGNMENT;
        changing += on_device->changes ? on_device->size : 0;
        changes_symbols |= given->is_symbol && on_device->changes;
    }
    size_t copies = (size_t)r->device.attributes[KLI_L2_CACHE_SIZE] / 4 / changing;
    bool is_single =
        !copies || r->options->flush_l2 || !r->backend->queues_launches || changes_symbols;
    r->copies = is_single ? 1 : MIN(copies, MOST_COPIES);
}

static char *address_on(const replay *r, const argument *a, size_t copy) {
    const device_region *home = &r->regions[a->region];
    return home->working + (home->changes ? copy * home->size : 0) + home->data + a->offset;
}

static kl_arg *arguments_on(const replay *r, size_t copy) {
    kl_arg *args = NEW(kl_arg, r->capture->arguments.count);
    kl_arg *next = args;
    EACH (a, r->capture->arguments)
        *next++ = a->bytes ? kl_arg_bytes(copy_of(a->bytes, a->size), a->size)
                           : KL_ARG(address_on(r, a, copy));
    EACH (a, r->capture->pointers)
        memcpy((char *)args[a->holder].bytes + a->at, &(char *){address_on(r, a, copy)},
               sizeof(char *));
    return args;
}

kl_policy replay_policy(kli_arena *arena, const replay *r, const kli_value *config) {
    kl_policy policy = r->capture->policy;
    policy.device = r->tools.policy.device;
    policy.has_device = true;
    policy.max_binaries = LOADED_BINARIES;
    policy.config = must(kli_config_text(arena, r->capture->model, config));
    return policy;
}

kl_status replay_prepare(replay *r, const kli_value *config, const kl_policy *policy) {
    const capture *c = r->capture;
    for (size_t i = 0; i < c->arguments.count; i++) {
        const argument *a = &c->arguments.items[i];
        size_t needed = a->bytes ? 0 : needed_for(r, i, config);
        if (needed > a->size && needed > r->regions[a->region].room - a->offset)
            return KLI_FAIL(KL_ERROR_SHAPE,
                            "this configuration needs %zu bytes of '%s', and there is room for "
                            "%zu; check its length in the spec's 'buffers'",
                            needed, a->name, r->regions[a->region].room - a->offset);
    }
    return kli_kernel_locate(c->kernel, policy, r->args[0], c->arguments.count, r->places);
}

static kl_status launch_for_reference(replay *r) {
    const capture *c = r->capture;
    kl_policy policy = replay_policy(&heap, r, c->config);
    KLI_TRY(replay_prepare(r, c->config, &policy));
    KLI_TRY(replay_restore(r, 1));
    KLI_TRY(kl_kernel_launch(c->kernel, &policy, r->args[0], c->arguments.count));
    KLI_TRY(replay_fetch_symbols(r));
    for (size_t i = 0; i < c->regions.count; i++) {
        const device_region *home = &r->regions[i];
        KLI_TRY(r->backend->copy(home->reference + home->data, home->working + home->data,
                                 c->regions.items[i].size, NULL));
    }
    return KL_OK;
}

kl_status replay_upload(replay *r) {
    const capture *c = r->capture;
    lay_out(r);
    for (device_region *on_device = r->regions; on_device < r->regions + c->regions.count;
         on_device++)
        KLI_TRY(allocate(r, on_device->size * (on_device->changes ? r->copies : 1), false,
                         &on_device->working));
    for (size_t i = 0; i < c->regions.count; i++) {
        const region *given = &c->regions.items[i];
        KLI_TRY(load(r, i, &given->input, &r->regions[i].input));
        r->regions[i].reference = r->regions[i].input;
        if ((given->reference.path || c->doubts_reference) && !r->options->no_verify)
            KLI_TRY(load(r, i, c->doubts_reference ? &given->input : &given->reference,
                         &r->regions[i].reference));
    }
    return KL_OK;
}

kl_status replay_load(replay *r) {
    const capture *c = r->capture;
    for (size_t copy = 0; copy < r->copies; copy++)
        r->args[copy] = arguments_on(r, copy);
    r->places = NEW(kli_variable_place, c->symbols.count);
    r->needs_full_restore = true;
    if (c->doubts_reference)
        KLI_TRY(launch_for_reference(r));
    return r->options->no_verify ? KL_OK : replay_prepare_checks(r);
}

/* Where its length depends on the configuration, a binary takes as much as it holds. */
static kl_status copy_symbols(replay *r, bool is_outward) {
    for (size_t i = 0; i < r->capture->symbols.count; i++) {
        const argument *y = &r->capture->symbols.items[i];
        const device_region *home = &r->regions[y->region];
        char *variable = r->places[i].address;
        size_t size = MIN(y->size, r->places[i].size);
        if (size)
            KLI_TRY(is_outward ? r->backend->copy(home->working + home->data, variable, size, NULL)
                               : r->backend->copy(variable, home->input + home->data, size, NULL));
    }
    return KL_OK;
}

kl_status replay_fetch_symbols(replay *r) {
    return copy_symbols(r, true);
}

kl_status replay_restore(replay *r, size_t copies) {
    const capture *c = r->capture;
    for (device_region *on_device = r->regions; on_device < r->regions + c->regions.count;
         on_device++)
        for (size_t copy = 0; copy < (on_device->changes ? copies : r->needs_full_restore); copy++)
            KLI_TRY(r->backend->copy(on_device->working + copy * on_device->size, on_device->input,
                                     on_device->size, NULL));
    r->needs_full_restore = false;
    return copy_symbols(r, false);
}
