#include "replay/replay.h"
#include "template.h"

enum {
    GUARD_BYTE = 0x5b /* a large number in every type, so that reading a guard shows too */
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
    r->tools_policy = (kl_policy){.device = device, .has_device = true};
    kli_context_ref ref;
    KLI_TRY(r->backend->find_context(NULL, device, &ref));
    /* The worker never leaves it. */
    KLI_TRY(r->backend->enter(&ref, &(kli_entered){0}));
    return r->backend->describe(&ref, &r->device);
}

/* What is only copied from and compared with can stay on the host, if the device is full. */
static kl_status allocate(const replay *r, size_t size, bool may_spill, char **memory) {
    void *start;
    size += KLI_CAPTURE_ALIGNMENT;
    kl_status status = r->backend->allocate(&start, size);
    if (status == KL_ERROR_MEMORY && may_spill)
        status = kli_instruments_of(r->backend)->allocate_pinned(&start, size);
    KLI_TRY(status);
    *memory = (char *)start + -(uintptr_t)start % KLI_CAPTURE_ALIGNMENT;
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

static kl_status to_host(const void *bytes, size_t offset, size_t size, void *user) {
    memcpy((char *)user + offset, bytes, size);
    return KL_OK;
}

static kl_status load(const replay *r, size_t index, const data_file *file, char **memory) {
    const device_region *on_device = &r->regions[index];
    size_t size = r->capture->regions.items[index].size;
    char guard[GUARD + KLI_CAPTURE_ALIGNMENT];
    memset(guard, GUARD_BYTE, sizeof guard);
    KLI_TRY(allocate(r, on_device->size, true, memory));
    upload u = {r, *memory};
    KLI_TRY(to_device(guard, 0, on_device->data, &u));
    KLI_TRY(to_device(guard, on_device->data + size, on_device->size - on_device->data - size, &u));
    u.destination += on_device->data;
    return read_data(file, size, to_device, &u);
}

static bool has_scratch(const replay *r, size_t region) {
    EACH (a, r->capture->arguments)
        if (!a->bytes && a->region == region && kli_strings_have(&r->options->scratch, a->name))
            return true;
    return false;
}

/* Launches that are timed together each get their own outputs, as far as those stay in the cache.
 */
static void lay_out(replay *r) {
    size_t changing = 1;
    r->regions = NEW(device_region, r->capture->regions.count);
    for (size_t i = 0; i < r->capture->regions.count; i++) {
        const region *given = &r->capture->regions.items[i];
        device_region *on_device = &r->regions[i];
        on_device->data = GUARD + given->misalignment;
        on_device->size = on_device->data + given->size + GUARD;
        on_device->size += -on_device->size % KLI_CAPTURE_ALIGNMENT;
        on_device->changes = given->reference.path || has_scratch(r, i);
        changing += on_device->changes ? on_device->size : 0;
    }
    size_t copies = (size_t)r->device.attributes[KLI_L2_CACHE_SIZE] / 4 / changing;
    bool is_single = !copies || r->options->flush_l2 || !r->backend->queues_launches ||
                     r->capture->changes_symbols;
    r->copies = is_single ? 1 : copies < MOST_COPIES ? copies : MOST_COPIES;
}

static kl_arg *arguments_on(const replay *r, size_t copy) {
    kl_arg *args = NEW(kl_arg, r->capture->arguments.count);
    kl_arg *next = args;
    EACH (a, r->capture->arguments) {
        const device_region *home = a->bytes ? NULL : &r->regions[a->region];
        *next++ = home ? KL_ARG(home->working + (home->changes ? copy * home->size : 0) +
                                home->data + a->offset)
                       : kl_arg_bytes(a->bytes, a->size);
    }
    return args;
}

kl_status replay_load(replay *r) {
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
        if (given->reference.path && !r->options->no_verify)
            KLI_TRY(load(r, i, &given->reference, &r->regions[i].reference));
    }
    for (size_t copy = 0; copy < r->copies; copy++)
        r->args[copy] = arguments_on(r, copy);
    r->symbol_values = NEW(char *, c->symbols.count);
    for (size_t i = 0; i < c->symbols.count; i++) {
        const symbol *y = &c->symbols.items[i];
        KLI_TRY(read_data(&y->value, y->size, to_host, r->symbol_values[i] = NEW(char, y->size)));
    }
    r->needs_full_restore = true;
    return r->options->no_verify ? KL_OK : replay_prepare_checks(r);
}

kl_status replay_restore(replay *r, size_t copies) {
    const capture *c = r->capture;
    for (device_region *on_device = r->regions; on_device < r->regions + c->regions.count;
         on_device++)
        for (size_t copy = 0; copy < (on_device->changes ? copies : r->needs_full_restore); copy++)
            KLI_TRY(r->backend->copy(on_device->working + copy * on_device->size, on_device->input,
                                     on_device->size, NULL));
    r->needs_full_restore = false;
    for (size_t i = 0; i < c->symbols.count; i++)
        KLI_TRY(kl_kernel_set_symbol(c->kernel, &r->tools_policy, c->symbols.items[i].name,
                                     r->symbol_values[i], c->symbols.items[i].size));
    return KL_OK;
}

kl_status replay_tool(const char *name, kl_kernel **kernel) {
    kl_spec spec = {.size = sizeof spec,
                    .name = name,
                    .sources = KL_LIST(kl_source, {"replay.cu", fill_template("replay.cu", NULL)}),
                    .defines =
                        KL_LIST(kl_definition, {"ITEMS", FORMAT("%d", COMPARED_PER_THREAD)})};
    return kl_kernel_create(&spec, kernel);
}
