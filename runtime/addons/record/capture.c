/* Records one launch: its data before and after, and then the JSON that names those files. */
#include "addons/record/describe.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "addons/common/temporary.h"
#include "addons/record/capture_memory.h"
#include "addons/record/launcher.h"
#include "base/file.h"
#include "base/log.h"
#include "base/settings.h"
#include "launch/symbols.h"

typedef struct capture {
    kli_arena arena;
    const kli_watched *launch;
    const kli_launch_name *name;
    kli_attempt *attempt;
    bool is_idle; /* the launch changed nothing */
    const char *path, *folder;
    kli_temporary drafts; /* holds the data until all of it is written */
    json_t *json;
    kli_launch_memory memory;
    kli_data_store store;
    const kli_data_file **symbols_before, **symbols_after;
} capture;

static json_t *dim3_json(kl_dim3 size) {
    return kli_json_axes((const int64_t[]){size.x, size.y, size.z});
}

/* A policy's block or shape binds every configuration, so kltune must launch with it too. */
static json_t *policy_json(const kl_policy *policy) {
    const kl_shape *shape = policy->shape;
    if (!shape)
        return kli_dim3_given(policy->block_size)
                   ? kli_json_set(json_object(), "block_size", dim3_json(policy->block_size))
                   : json_object();
    json_t *json = json_pack("{sI sb}", "shared_memory", (json_int_t)shape->shared_memory,
                             "cooperative", shape->cooperative);
    json = kli_json_set(json, "grid", dim3_json(shape->grid));
    json = kli_json_set(json, "block", dim3_json(shape->block));
    json = kli_json_set(json, "cluster", dim3_json(shape->cluster));
    return kli_json_set(json_object(), "shape", json);
}

static kl_status describe(capture *c) {
    const kli_call *call = c->launch->call;
    kl_kernel *kernel = call->kernel;
    kli_expr settings[KLI_ATTRIBUTE_COUNT];
    const kli_expr *attributes[KLI_ATTRIBUTE_COUNT];
    pthread_mutex_t *held = kli_lock(&kernel->lock);
    for (size_t i = 0; i < KLI_ATTRIBUTE_COUNT; i++) {
        settings[i] =
            (kli_expr){.op = KLI_OP_CONSTANT, .constant = kli_int(kernel->attributes[i].value)};
        attributes[i] = kernel->attributes[i].is_set ? &settings[i] : kernel->model.attributes[i];
    }
    kli_unlock(&held);
    kli_code code = kernel->code;
    KLI_TRY(kli_code_extend(&c->arena, &code, call->policy));
    KLI_TRY(kli_capture_describe(&kernel->model, &code, &call->env, attributes, &c->json));
    c->json = kli_json_name(c->json, call, c->name);
    c->json =
        kli_json_set(c->json, "launcher", kli_describe_launcher(&kernel->model, call->env.args));
    KLI_NEED(c->json = kli_json_set(c->json, "policy", policy_json(call->policy)));
    return KL_OK;
}

static json_t *add_file(json_t *json, const char *name_key, const char *checksum_key,
                        const kli_data_file *file) {
    return kli_json_set(kli_json_set(json, name_key, json_string(file->name)), checksum_key,
                        json_string(file->checksum));
}

static json_t *chunks_json(const kli_data_file *file) {
    json_t *list = json_array();
    for (size_t i = 0; i < file->chunk_count; i++) {
        char checksum[KLI_HASH_TEXT_SIZE];
        kli_hash_print(file->hashes[i], checksum);
        list = kli_json_append(list, json_string(checksum));
    }
    return list;
}

static json_t *add_files(json_t *json, const kli_data_file *before, const kli_data_file *after) {
    if (!before->name) {
        json = kli_json_set(json, "chunks", chunks_json(before));
        return after == before ? json : kli_json_set(json, "reference_chunks", chunks_json(after));
    }
    json = add_file(json, "file", "xxh128", before);
    return after == before ? json : add_file(json, "reference_file", "reference_xxh128", after);
}

/* Under the variables' lock. A value that the host set may be longer than this binary's variable.
 */
static kl_status store_symbol(capture *c, size_t index, const kli_data_file **file) {
    const kli_call *call = c->launch->call;
    const kli_place *place = call->binary->symbols.items[index];
    const kli_device_variable *value = place->variable;
    if (kli_holds_address(call->ref.backend, value->bytes, value->size))
        return KLI_FAIL(KL_ERROR_UNSUPPORTED,
                        "the symbol '%s' holds a pointer, which cannot be replayed",
                        call->kernel->model.spec.symbols[index].name);
    if (value->size > place->size)
        return kli_data_store_add(&c->store, value->bytes, value->size, file);
    /* Beyond what was set, each configuration has its own initial values. */
    bool varies = !call->kernel->model.spec.symbols[index].size;
    return kli_data_store_add(&c->store, place->address, varies ? value->size : place->size, file);
}

static kl_status store_symbols(capture *c, const kli_data_file ***files) {
    kl_kernel *kernel = c->launch->call->kernel;
    KLI_NEED(*files = KLI_NEW(&c->arena, const kli_data_file *, kernel->model.symbol_count));
    kl_status status = KL_OK;
    KLI_HOLD(&c->launch->call->state->variables->lock);
    for (size_t i = 0; status == KL_OK && i < kernel->model.symbol_count; i++)
        if (kernel->model.spec.symbols[i].use != KL_SYMBOL_UNUSED)
            status = store_symbol(c, i, &(*files)[i]);
    return status;
}

static json_t *symbols_json(const capture *c) {
    const kli_model *model = &c->launch->call->kernel->model;
    json_t *list = json_array();
    for (size_t i = 0; i < model->symbol_count; i++) {
        const kli_data_file *before = c->symbols_before[i];
        const kl_symbol *symbol = &model->spec.symbols[i];
        if (!before)
            continue;
        json_t *json = json_pack(
            "{ss sI ss sI}", "name", symbol->name, "size", (json_int_t)before->size, "element_type",
            kli_type_name(symbol->element_type), "element_size", (json_int_t)symbol->element_size);
        list = kli_json_append(list, add_files(json, before, c->symbols_after[i]));
    }
    return list;
}

static kl_status store_regions(capture *c) {
    KLI_EACH (region, c->memory.regions) {
        size_t size = (size_t)(region->end - region->start);
        const kli_data_file **file = region->before ? &region->after : &region->before;
        KLI_TRY(region->is_carved ? kli_data_store_add_chunks(&c->store, c->folder, region->start,
                                                              size, region->before, file)
                                  : kli_data_store_add(&c->store, region->start, size, file));
    }
    return KL_OK;
}

static json_t *argument_json(const capture *c, const kli_argument *argument) {
    const kl_parameter *p = &argument->parameter;
    const kli_region *region = argument->region;
    json_t *json = json_pack("{ss ss}", "name", p->name, "kind", region ? "array" : "scalar");
    json = kli_json_set(json, "type",
                        kli_json_text(p->type_name ? p->type_name : kli_type_name(p->type)));
    if (!region)
        return kli_json_set(kli_json_set(json, "element_type", json_string(kli_type_name(p->type))),
                            "data", kli_json_bytes(argument->value, p->size));
    json = kli_json_set(json, "element_type", json_string(kli_type_name(p->element_type)));
    json = kli_json_set(json, "element_size", json_integer((json_int_t)p->element_size));
    json = kli_json_set(json, "size", json_integer((json_int_t)argument->size));
    json = kli_json_set(json, "region", json_integer(region - c->memory.regions.items));
    json = kli_json_set(json, "offset", json_integer(argument->start - region->start));
    json =
        kli_json_set(json, "misalignment",
                     json_integer((json_int_t)((uintptr_t)region->start % KLI_CAPTURE_ALIGNMENT)));
    return add_files(json, region->before, region->after);
}

/* A reader of version 1 knows no chunks, and would replay a struct's pointers as they are. */
static json_t *add_arguments(const capture *c, json_t *json) {
    json_t *arguments = json_array();
    json_t *pointers = json_array();
    for (size_t i = 0; i < c->memory.arguments.count; i++) {
        const kli_argument *argument = &c->memory.arguments.items[i];
        json_t *own = argument_json(c, argument);
        if (i < c->memory.own_count) {
            arguments = kli_json_append(arguments, own);
            continue;
        }
        own = kli_json_set(own, "argument", json_integer((json_int_t)argument->holder));
        pointers = kli_json_append(pointers,
                                   kli_json_set(own, "at", json_integer((json_int_t)argument->at)));
    }
    bool is_newer = c->memory.arguments.count > c->memory.own_count;
    KLI_EACH (region, c->memory.regions)
        is_newer |= region->is_carved;
    if (is_newer)
        json = kli_json_set(json, "capture_version", json_integer(KLI_CAPTURE_VERSION));
    return kli_json_set(kli_json_set(json, "arguments", arguments), "pointers", pointers);
}

static kl_status record_inputs(capture *c) {
    KLI_TRY(kli_find_memory(&c->arena, c->launch, &c->memory));
    KLI_TRY(describe(c));
    if (!kli_temporary_create(&c->drafts, c->folder, "kl-capture", 0700))
        return kli_cannot("write", c->path);
    KLI_TRY(store_symbols(c, &c->symbols_before));
    return store_regions(c);
}

static bool has_changed_anything(const capture *c) {
    bool has_changed = false;
    KLI_EACH (region, c->memory.regions)
        has_changed |= region->after != region->before;
    for (size_t i = 0; i < c->launch->call->kernel->model.symbol_count; i++)
        has_changed |= c->symbols_after[i] != c->symbols_before[i];
    return has_changed;
}

/* Notes the files of a capture that a later launch may replace. */
static kl_status note_idle(capture *c) {
    kl_kernel *kernel = c->launch->call->kernel;
    KLI_HOLD(&kernel->lock);
    KLI_NEED(KLI_PUSH(&kernel->arena, c->attempt->idle_files, kli_strdup(&kernel->arena, c->path)));
    for (const kli_data_file *file = c->store.files; file; file = file->next)
        KLI_NEED(file->is_shared || KLI_PUSH(&kernel->arena, c->attempt->idle_files,
                                             kli_path_join(&kernel->arena, c->folder, file->name)));
    return KL_OK;
}

static kl_status record_outputs(capture *c) {
    KLI_TRY(store_regions(c));
    KLI_TRY(store_symbols(c, &c->symbols_after));
    c->is_idle = !has_changed_anything(c);
    if (c->is_idle && c->attempt->idle_files.count)
        return KL_ERROR_CONFIG;
    c->json = kli_json_set(c->json, "symbols", symbols_json(c));
    KLI_NEED(c->json = add_arguments(c, c->json));
    const char *text = kli_json_dump(&c->arena, c->json);
    KLI_NEED(text);
    KLI_TRY(kli_data_store_move(&c->store, c->folder));
    KLI_EACH (path, c->attempt->idle_files)
        if (*path)
            unlink(*path);
    c->attempt->idle_files.count = 0;
    KLI_TRY(kli_temporary_publish(&c->drafts, c->path, text, link));
    if (c->is_idle)
        note_idle(c);
    return KL_OK;
}

static void announce(const capture *c, kl_status status) {
    const char *name = c->launch->call->kernel->model.spec.name;
    if (status == KL_ERROR_CONFIG && c->is_idle)
        kli_log(KL_LOG_DEBUG, "%s: this launch changed nothing either", name);
    else if (status != KL_OK)
        kli_log(KL_LOG_WARNING, "%s: not captured: %s", name, kl_last_error());
    else
        kli_log(KL_LOG_INFO, "%s: captured in %s", name, c->path);
}

static kl_status record(capture *c) {
    const kli_context_ref *ref = &c->launch->call->ref;
    KLI_AT_BLOCK_END(kli_leave) kli_entered entered = {0};
    kl_status status = ref->backend->enter(ref, &entered);
    if (status != KL_OK) {
        announce(c, status);
        return c->launch->run(c->launch);
    }
    status = record_inputs(c);
    if (status != KL_OK)
        announce(c, status);
    kl_status launched = c->launch->run(c->launch);
    if (status == KL_OK && launched == KL_OK)
        announce(c, status = record_outputs(c));
    if (status != KL_OK || launched != KL_OK)
        kli_data_store_remove_files(&c->store);
    kli_data_store_close(&c->store);
    kli_temporary_remove(&c->drafts);
    return launched;
}

/* It is kept, since it may be another build's, and its data files are found through it. */
static bool set_aside(capture *c) {
    const char *prefix = kli_format(&c->arena, "%s.old-", c->path);
    const char *aside = prefix ? kli_unique_name(&c->arena, prefix) : NULL;
    if (!aside || rename(c->path, aside) != 0)
        return false;
    kli_log(KL_LOG_INFO,
            "%s: the capture that was there is of other code or of an older klgen, and is now %s",
            c->launch->call->kernel->model.spec.name, aside);
    return true;
}

static bool is_free(capture *c) {
    if (c->attempt->idle_files.count)
        return true;
    kli_occupant found = kli_look_at_capture(c->path, c->launch->call, c->name);
    return found == KLI_NO_CAPTURE || (found == KLI_OTHER_CODE && set_aside(c));
}

static const char *choose_path(capture *c, const char *folder, bool with_variant) {
    const char *plain = kli_capture_path(&c->arena, folder, c->name, with_variant);
    const char *own = kli_capture_path(&c->arena, folder, c->name, true);
    if (!plain || !own)
        return NULL;
    return kli_is_file(own) ||
                   kli_look_at_capture(plain, c->launch->call, c->name) == KLI_OTHER_VARIANT
               ? own
               : plain;
}

kl_status kli_capture(const kli_watched *launch, const kli_launch_name *name, bool with_variant,
                      kli_attempt *attempt) {
    const kl_spec *spec = &launch->call->kernel->model.spec;
    const char *folder = kli_setting(KLI_CAPTURE_DIR).text;
    capture c = {.launch = launch, .name = name, .attempt = attempt, .folder = folder};
    c.store = (kli_data_store){.arena = &c.arena,
                               .backend = launch->call->ref.backend,
                               .stream = launch->stream,
                               .folder = c.drafts.path,
                               .stem = name->stem};
    const char *path = c.path = choose_path(&c, folder, with_variant);
    const char *claim_path = path ? kli_format(&c.arena, "%s.lock", path) : NULL;
    kl_status status = claim_path ? kli_make_folders(folder, 0777) : KLI_NO_MEMORY();
    /* The lock only spares the ranks of a job from all writing the data. Where it does not work,
     * the first JSON still wins, and the others remove their files. */
    int claim = status == KL_OK ? open(claim_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666) : -1;
    bool is_taken = claim >= 0 && flock(claim, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    bool records = status == KL_OK && !is_taken && is_free(&c);
    if (status != KL_OK)
        announce(&c, status);
    else if (!records)
        kli_log(KL_LOG_INFO, "%s: not captured, since %s %s", spec->name, path,
                is_taken ? "is being written" : "exists; delete it to capture again");
    status = records ? record(&c) : launch->run(launch);
    if (claim >= 0 && !is_taken)
        unlink(claim_path);
    if (claim >= 0)
        close(claim);
    json_decref(c.json);
    kli_arena_free(&c.arena);
    return status;
}
