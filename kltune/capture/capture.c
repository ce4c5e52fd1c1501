/* Reads a capture's arguments and settings. */
#include "capture/capture.h"

#include <limits.h>
#include <stdlib.h>

#include "addons/common/tuning_keys.h"
#include "base/file.h"
#include "spec/config.h"
#include "wisdom/records.h"

enum {
    LARGEST_CAPTURE = 256 << 20
};

typedef struct reader {
    capture *c;
    const char *folder;
    const kl_member *members;
    LIST(size_t) region_numbers; /* as the file has them; SIZE_MAX for none */
} reader;

static kl_status read_count(const json_t *object, const char *key, size_t *count) {
    const json_t *json = json_object_get(object, key);
    if (json && (!json_is_integer(json) || json_integer_value(json) < 0))
        return BAD_FILE("\"%s\" must be a whole number, 0 or more", key);
    *count = json ? (size_t)json_integer_value(json) : *count;
    return KL_OK;
}

/* A link may lead out as well. A file that is absent is reported when it is read. */
static bool stays_inside(const char *folder, const char *name) {
    char home[PATH_MAX];
    char target[PATH_MAX];
    if (*name == '/' || strstr(FORMAT("/%s/", name), "/../"))
        return false;
    return !realpath(folder, home) || !realpath(path_in(folder, name), target) ||
           kli_starts_with(target, path_in(home, ""));
}

static kl_status read_file_name(const reader *r, const json_t *entry, const char *key,
                                const char *checksum_key, data_file *file) {
    const char *name = kli_string_at(entry, key);
    if (!name)
        return BAD_FILE("\"%s\" must name a data file", key);
    if (!stays_inside(r->folder, name))
        return BAD_FILE("the data file '%s' is outside the data folder", name);
    *file = (data_file){path_in(r->folder, name), .checksum = kli_string_at(entry, checksum_key)};
    return KL_OK;
}

static kl_status read_chunks(const reader *r, const json_t *list, data_file *file) {
    kli_hash all = {0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *checksum = json_string_value(json_array_get(list, i));
        if (!checksum || checksum[strspn(checksum, "0123456789abcdef")] ||
            !stays_inside(r->folder, FORMAT(KLI_CHUNK_FILE, checksum)))
            return BAD_FILE("a chunk must be the checksum of a file in the data folder");
        PUSH(file->chunks, (data_file){path_in(r->folder, FORMAT(KLI_CHUNK_FILE, checksum)),
                                       .checksum = checksum});
        kli_hash_add_string(&all, checksum);
    }
    char *checksum = NEW(char, KLI_HASH_TEXT_SIZE);
    kli_hash_print(all, checksum);
    file->checksum = checksum;
    file->path = file->chunks.count ? file->chunks.items->path : NULL;
    return KL_OK;
}

kl_status read_scalar(const json_t *data, argument *a) {
    unsigned char *bytes = NEW(unsigned char, json_array_size(data) + 1);
    for (; a->size < json_array_size(data); a->size++) {
        const json_t *byte = json_array_get(data, a->size);
        if (!json_is_integer(byte) || (uint64_t)json_integer_value(byte) > UINT8_MAX)
            break;
        bytes[a->size] = (unsigned char)json_integer_value(byte);
    }
    a->bytes = bytes;
    return a->size && a->size == json_array_size(data)
               ? KL_OK
               : BAD_FILE("\"data\" must be a list of bytes");
}

/* Kernel Launcher gives only the C++ type: float4 const*, thrust::complex<double>*. */
static kl_type floating_type(const char *name) {
    static const kl_type types[] = {KL_TYPE_BFLOAT16, KL_TYPE_HALF, KL_TYPE_FLOAT, KL_TYPE_DOUBLE};
    for (size_t i = 0; i < KLI_COUNT(types); i++)
        if (strstr(name, kli_type_name(types[i])))
            return types[i];
    return KL_TYPE_BYTES;
}

static kl_status find_region(reader *r, const json_t *entry, size_t *index) {
    size_t number = SIZE_MAX;
    KLI_TRY(read_count(entry, "region", &number));
    for (*index = 0; *index < r->region_numbers.count; ++*index)
        if (number != SIZE_MAX && r->region_numbers.items[*index] == number)
            return KL_OK;
    region found = {0};
    KLI_TRY(read_count(entry, "misalignment", &found.misalignment));
    found.misalignment %= KLI_CAPTURE_ALIGNMENT;
    const json_t *chunks = json_object_get(entry, "chunks");
    KLI_TRY(json_array_size(chunks) ? read_chunks(r, chunks, &found.input)
                                    : read_file_name(r, entry, "file", "xxh128", &found.input));
    KLI_TRY(json_array_size(chunks)
                ? read_chunks(r, json_object_get(entry, "reference_chunks"), &found.reference)
                : KL_OK);
    KLI_TRY(data_size(&found.input, &found.size));
    if (json_object_get(entry, "reference_file"))
        KLI_TRY(read_file_name(r, entry, "reference_file", "reference_xxh128", &found.reference));
    PUSH(r->c->regions, found);
    PUSH(r->region_numbers, number);
    return KL_OK;
}

static kl_status read_buffer(reader *r, const json_t *entry, argument *a) {
    KLI_TRY(find_region(r, entry, &a->region));
    const region *home = &r->c->regions.items[a->region];
    a->size = home->size;
    KLI_TRY(read_count(entry, "size", &a->size));
    KLI_TRY(read_count(entry, "offset", &a->offset));
    if (a->offset + a->size > home->size)
        return BAD_FILE("%s has %zu bytes, and the capture expects %zu", home->input.path,
                        home->size, a->offset + a->size);
    size_t element_size = 0;
    KLI_TRY(read_count(entry, "element_size", &element_size));
    a->element = layout_of(r->members, a->name, a->element_type, element_size);
    return KL_OK;
}

static kl_status read_argument(reader *r, const json_t *entry, argument *a) {
    const char *kind = kli_string_at(entry, "kind");
    KLI_TRY(read_text(json_object_get(entry, "type"), "type", &a->type_name));
    if (!kind || !kli_is_one_of(kind, "scalar array"))
        return BAD_FILE("\"kind\" must be \"scalar\" or \"array\"");
    const char *element = kli_string_at(entry, "element_type");
    a->element_type = element ? type_named(element) : floating_type(a->type_name);
    return kli_equal(kind, "array") ? read_buffer(r, entry, a)
                                    : read_scalar(json_object_get(entry, "data"), a);
}

static kl_status read_arguments(reader *r) {
    const json_t *list = json_object_get(r->c->json, "arguments");
    if (json_array_size(list) > KLI_MAX_PARAMETERS)
        return BAD_FILE("more than the limit of %d arguments", KLI_MAX_PARAMETERS);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        const char *name = kli_string_at(entry, "name");
        argument a = {.name = name ? name : FORMAT("arg%zu", i)};
        if (read_argument(r, entry, &a) != KL_OK)
            return BAD_FILE("argument '%s': %s", a.name, kl_last_error());
        PUSH(r->c->arguments, a);
    }
    return KL_OK;
}

static kl_status read_pointers(reader *r) {
    const json_t *list = json_object_get(r->c->json, "pointers");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        argument a = {0};
        KLI_TRY(read_text(json_object_get(entry, "name"), "a pointer's name", &a.name));
        KLI_TRY(read_count(entry, "argument", &a.holder));
        KLI_TRY(read_count(entry, "at", &a.at));
        KLI_TRY(read_argument(r, entry, &a));
        const argument *holder =
            a.holder < r->c->arguments.count ? &r->c->arguments.items[a.holder] : NULL;
        if (a.bytes || !holder || !holder->bytes || a.at + sizeof(void *) > holder->size)
            return BAD_FILE("the pointer '%s' lies in no argument", a.name);
        PUSH(r->c->pointers, a);
    }
    return KL_OK;
}

static kl_status read_symbols(reader *r) {
    const json_t *list = json_object_get(r->c->json, "symbols");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        argument y = {.element_type = type_named(kli_string_at(entry, "element_type"))};
        KLI_TRY(read_text(json_object_get(entry, "name"), "a symbol's name", &y.name));
        KLI_TRY(read_buffer(r, entry, &y));
        r->c->regions.items[y.region].is_symbol = true;
        PUSH(r->c->symbols, y);
    }
    return KL_OK;
}

static kl_dim3 dim3_at(const json_t *object, const char *key) {
    int64_t axes[3];
    for (size_t axis = 0; axis < 3; axis++)
        axes[axis] = json_integer_value(json_array_get(json_object_get(object, key), axis));
    return kli_dim3_of(axes);
}

static kl_policy policy_of(const json_t *json) {
    kl_policy policy = {.block_size = dim3_at(json, "block_size")};
    const json_t *given = json_object_get(json, "shape");
    if (given) {
        kl_shape *shape = NEW(kl_shape, 1);
        *shape = (kl_shape){dim3_at(given, "grid"), dim3_at(given, "block"),
                            (size_t)json_integer_value(json_object_get(given, "shared_memory")),
                            dim3_at(given, "cluster"),
                            json_is_true(json_object_get(given, "cooperative"))};
        policy.shape = shape;
    }
    return policy;
}

static double tolerance_at(const json_t *tolerances, const char *key) {
    const json_t *json = json_object_get(tolerances, key);
    if (json_is_object(json))
        json = json_array_get(json_object_get(json, "operands"), 0);
    return json_is_number(json) ? json_number_value(json) : -1;
}

/* NULL where the space was edited, and no longer has it. */
static const kli_value *captured_config(const capture *c) {
    const json_t *given = json_object_get(c->json, "config");
    kli_value *config = NEW(kli_value, c->model->tunables.count);
    for (size_t i = 0; i < c->model->tunables.count; i++) {
        kli_value value;
        if (!kli_read_value(json_object_get(given, c->model->tunables.items[i].name), &value) ||
            kli_config_choose(c->model, i, value, config) != KL_OK)
            return NULL;
    }
    return config;
}

static kl_status read_all(reader *r) {
    capture *c = r->c;
    if (!json_is_object(json_object_get(c->json, "kernel")) ||
        !json_is_array(json_object_get(c->json, "arguments")))
        return BAD_FILE("this is not a capture: it lacks \"kernel\" or \"arguments\"");
    json_int_t version = json_integer_value(json_object_get(c->json, "capture_version"));
    if (version > KLI_CAPTURE_VERSION)
        return BAD_FILE("a capture of version %lld needs a newer kltune", version);
    KLI_TRY(read_text(json_object_get(c->json, "key"), "key", &c->key));
    KLI_TRY(kli_read_problem(json_object_get(c->json, "problem_size"), c->problem));
    char size[KLI_SIZE_TEXT];
    kli_print_size(size, c->problem);
    c->label = FORMAT("%s %s", c->key, size);
    c->source_hash = kli_string_at(c->json, "source_hash");
    c->fingerprint = kli_string_at(c->json, "fingerprint");
    c->baked = kli_hash_at(c->json, "baked");
    c->policy_code = kli_hash_at(c->json, "policy_code");
    const char *match = kli_string_at(c->json, "match");
    c->ran_wisdom = match && !kli_is_one_of(match, "default pinned");
    c->policy = policy_of(json_object_get(c->json, "policy"));
    const json_t *tolerances = json_object_get(c->json, "tolerance");
    c->tolerance = (tolerance){tolerance_at(tolerances, "atol"), tolerance_at(tolerances, "rtol")};
    r->members = launcher_members(c);
    KLI_TRY(read_arguments(r));
    KLI_TRY(read_pointers(r));
    KLI_TRY(read_symbols(r));
    EACH (a, c->arguments)
        if (!a->bytes)
            PUSH(c->buffers, a);
    EACH (a, c->pointers)
        PUSH(c->buffers, a);
    EACH (y, c->symbols)
        PUSH(c->buffers, y);
    KLI_TRY(make_kernel(c));
    c->model = kli_kernel_model(c->kernel);
    /* In a build without add-ons, making the kernel has not read these. */
    if (!c->model->lengths)
        KLI_TRY(kli_read_tuning_keys(&heap, (kli_model *)c->model, &(kli_blame){0}));
    c->code = kli_kernel_code(c->kernel);
    c->config = captured_config(c);
    return make_launcher(c) == KL_OK ? KL_OK : BAD_FILE("in \"launcher\": %s", kl_last_error());
}

kl_status read_capture(const char *path, const char *data_folder, capture **out) {
    reader r = {.c = *out = NEW(capture, 1), .folder = data_folder ? data_folder : folder_of(path)};
    r.c->path = path;
    KLI_TRY(read_json(path, LARGEST_CAPTURE, &r.c->json));
    return read_all(&r) == KL_OK ? KL_OK : BAD_FILE("%s: %s", path, kl_last_error());
}

kl_status capture_program(kli_arena *arena, const capture *c, const kli_code *code,
                          const kli_value *config, const kli_device *device, kli_program *program) {
    kli_env env = {.config = config, .device = device, .problem = c->problem};
    return kli_program_build(arena, c->model, code, &env, program);
}
