/* Writes the program of a variant: see shims/kl_auto.h. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "addons/auto/code/rules.h"
#include "addons/common/side_by_side.h"
#include "addons/common/spelling.h"
#include "addons/nvcc/nvcc.h"

#define PRELUDE "#include <kl_prelude.h>\n"

#define SURVEY "#define __KL_SURVEY\n"
#define BUILT_INS "#define __KL_BUILT_INS\n"

static kl_status edit_source(kli_arena *arena, const char *edit, kl_source *file) {
    char *rest;
    size_t offset = strtoul(edit, &rest, 10);
    size_t length = strtoul(rest, &rest, 10);
    if (offset > strlen(file->text) || length > strlen(file->text + offset) || *rest != ' ')
        return KLI_FAIL(KL_ERROR_COMPILE,
                        "the generated wrapper does not match the source '%s'; run klgen again",
                        file->name);
    KLI_NEED(file->text = kli_format(arena, "%.*s%s%s", (int)offset, file->text, rest + 1,
                                     file->text + offset + length));
    return KL_OK;
}

static kl_status edit_sources(kli_arena *arena, const kl_spec *spec, kli_program *program) {
    KLI_LIST(kl_source) sources = {0};
    for (const kl_source *file = program->sources; file->name; file++) {
        kl_source own = *file;
        const char *edit = kli_wrapper_entry(spec, file->name);
        KLI_TRY(edit ? edit_source(arena, edit, &own) : KL_OK);
        KLI_NEED(KLI_PUSH(arena, sources, own));
    }
    program->sources = sources.items;
    return KL_OK;
}

/* The kernel's name is "&name<...>", perhaps in a cast to its signature. */
static kl_status rename_kernel(kli_arena *arena, const kl_spec *spec, size_t restricted,
                               kli_program *program) {
    static const char cast[] = "static_cast<void (*)(";
    const char *name = program->names.items[0];
    kli_text text = {.arena = arena};
    if (spec->signature) {
        kli_text_format(&text, "%s__kl_shape", cast);
        for (size_t i = 0; i < restricted; i++)
            kli_text_add(&text, ", char *");
        kli_text_format(&text, "%s%s)>(", *spec->signature ? ", " : "", spec->signature);
        name += strlen(cast) + strlen(spec->signature) + strlen(")>(");
    }
    kli_text_format(&text, "&%s%s", kli_wrapper_entry(spec, KLI_WRAPPER_FUNCTION),
                    name + strlen("&") + strlen(spec->function));
    kli_strings names = {0};
    KLI_EACH (each, program->names)
        KLI_NEED(!text.failed && KLI_PUSH(arena, names, names.count ? *each : text.bytes));
    program->names = names;
    return KL_OK;
}

static void write_list(kli_text *text, const char *before, size_t count) {
    for (size_t i = 0; i < count; i++)
        kli_text_format(text, ", %s%zu", before, i);
}

static void write_macros(kli_text *text, const kli_auto_variant *v, size_t restricted) {
    const int64_t *values = v->config.values;
    bool remaps = kli_auto_remaps(&v->config);
    for (int axis = 0; remaps && axis < 3; axis++)
        kli_text_format(text, "#define __KL_BLOCK_%c %" PRId64 "\n#define __KL_%c_FROM %d\n",
                        'X' + axis, v->block[axis],
                        kli_axis_orders[values[KLI_AXES]][axis] - 'x' + 'X', axis);
    if (remaps)
        kli_text_format(text, "#define __KL_ITEMS %" PRId64 "\n", MAX(values[KLI_ITEMS], 1));
    kli_text_add(text, "#define __KL_BOUNDS");
    if (remaps || values[KLI_MIN_BLOCKS]) {
        kli_text_format(text, " __launch_bounds__(%" PRId64,
                        v->block[0] * v->block[1] * v->block[2]);
        if (values[KLI_MIN_BLOCKS])
            kli_text_format(text, ", %" PRId64, values[KLI_MIN_BLOCKS]);
        kli_text_add(text, ")\n#define __KL_OWN_BOUNDS(...)\n");
    } else {
        kli_text_add(text, "\n#define __KL_OWN_BOUNDS(...) __launch_bounds__(__VA_ARGS__)\n");
    }
    kli_text_add(text, "#define __KL_PARAMETERS __kl_shape __kl_s");
    write_list(text, "char *__restrict__ __kl_p", restricted);
    kli_text_add(text, "\n#define __KL_ARGUMENTS __kl_s");
    write_list(text, "__kl_p", restricted);
    kli_text_add(text, "\n#include <kl_auto.h>\n");
}

/* Only a kernel's own parameters are taken as restricted, so each pointer comes in a second time.
 */
static void write_runner(kli_text *text, const kli_auto_variant *v, size_t restricted) {
    static const char *const integers[] = {[1] = "char", [2] = "short", [4] = "int", [8] = "long"};
    size_t first = v->model->first_argument;
    size_t count = v->model->parameter_count - first;
    kli_text_add(text, "template <class __Body");
    write_list(text, "class __A", count);
    kli_text_add(text, ">\n__KL_INLINE void __kl_run(__Body __body, __kl_shape __s");
    write_list(text, "char *__p", restricted);
    for (size_t i = 0; i < count; i++)
        kli_text_format(text, ", __A%zu __a%zu", i, i);
    kli_text_add(text, ") {\n");
    for (size_t i = 0; i < restricted; i++) {
        const kli_field *field = &v->fields->pointers.items[i].field;
        kli_text_format(text, "__kl_put<%u>(__a%zu, __p%zu);\n", field->offset,
                        field->parameter - first, i);
    }
    for (uint64_t left = v->baked; left; left &= left - 1) {
        int bit = __builtin_ctzll(left);
        if (bit < KLI_SHAPE_NUMBERS) {
            kli_text_format(text, "__s.__%s[%d] = %uu;\n", bit < 3 ? "grid" : "threads", bit % 3,
                            v->as_written[bit]);
            continue;
        }
        const kli_field *field = &v->fields->integers.items[bit - KLI_SHAPE_NUMBERS].field;
        kli_text_format(text, "__kl_put<%u>(__a%zu, (unsigned %s)%" PRIu64 "ul);\n", field->offset,
                        field->parameter - first, integers[field->size],
                        kli_field_bits(field, v->args));
    }
    kli_text_add(text, "__kl_threads(__body, __s");
    write_list(text, "__a", count);
    kli_text_add(text, ");\n}\n");
}

/* Ours comes before the user's macros, which could change it. */
static kl_status write_program(kli_arena *arena, const kli_auto_variant *v, const char *start,
                               const kli_program *plain, kli_program *wrapped) {
    size_t restricted = kli_auto_added_parameters(&v->config, v->fields) - 1;
    const char *rest = strstr(plain->text, PRELUDE) + strlen(PRELUDE);
    kli_text text = {.arena = arena};
    kli_text_append(&text, plain->text, (size_t)(rest - plain->text));
    kli_text_add(&text, start);
    write_macros(&text, v, restricted);
    write_runner(&text, v, restricted);
    kli_text_add(&text, rest);
    *wrapped = *plain;
    KLI_NEED(wrapped->text = kli_text_string(&text));
    KLI_TRY(edit_sources(arena, &v->model->spec, wrapped));
    return rename_kernel(arena, &v->model->spec, restricted, wrapped);
}

static kl_status compile_to_ptx(kli_arena *arena, kli_program *program, const char *architecture,
                                const char **ptx, const char **entry) {
    kli_nvcc_output output;
    if (kli_strings_have(&program->options, KLI_NVCC_OPTION)) {
        KLI_TRY(kli_nvcc_compile(arena, program, architecture, &output));
        *ptx = output.ptx;
        *entry = output.image.lowered_names.items[0];
        return KL_OK;
    }
    kli_strings options = {0};
    KLI_EACH (option, program->options) {
        if (!kli_starts_with(*option, "-arch") && !kli_starts_with(*option, "--gpu-architecture"))
            KLI_NEED(KLI_PUSH(arena, options, *option));
        else if (strchr(*option, '=') || *++option)
            architecture = *option + strcspn(*option, "0123456789");
    }
    const char *target = kli_format(arena, "--gpu-architecture=compute_%s", architecture);
    KLI_NEED(target && KLI_PUSH(arena, options, target));
    program->options = options;
    const kli_toolkit *toolkit;
    KLI_TRY(kli_toolkit_find(KLI_FOR_DEVICE, architecture, KLI_ANY_CUDA, &toolkit));
    KLI_TRY(kli_compile_side_by_side(arena, toolkit, program, architecture, &output.image,
                                     &output.log));
    *ptx = output.image.bytes;
    *entry = output.image.lowered_names.items[0];
    return KL_OK;
}

kl_status kli_auto_check_nvrtc(int proven_with, const kli_toolkit *toolkit) {
    int here = kli_nvrtc_version(toolkit);
    return !proven_with || proven_with == here
               ? KL_OK
               : KLI_FAIL(KL_ERROR_COMPILE,
                          "its bits were compared under NVRTC %s, and this is NVRTC %s; tune it "
                          "again, with --force",
                          kli_version_text(proven_with).text, kli_version_text(here).text);
}

kl_status kli_auto_survey(kli_arena *arena, const kli_auto_variant *variant,
                          const kli_program *plain, const kli_device *device,
                          kli_auto_rules *rules) {
    const char *architecture =
        kli_format(arena, "%d", (int)device->attributes[KLI_COMPUTE_CAPABILITY]);
    KLI_NEED(architecture);
    kli_auto_variant bare = {.model = variant->model, .fields = variant->fields};
    kli_program program;
    const char *ptx;
    const char *entry;
    kl_status status = KL_ERROR_COMPILE;
    int tries = 0;
    while (status == KL_ERROR_COMPILE && tries < 2) {
        KLI_TRY(write_program(arena, &bare, tries++ ? SURVEY BUILT_INS : SURVEY, plain, &program));
        status = compile_to_ptx(arena, &program, architecture, &ptx, &entry);
    }
    if (status != KL_OK)
        return KLI_FAIL(status, "its body cannot be wrapped: %s", kl_last_error());
    KLI_TRY(kli_read_rules(arena, ptx, entry, variant, rules));
    if ((rules->keeps_built_ins = tries > 1))
        rules->against_remapping = "a lambda or a local class reads the indices without capturing "
                                   "them, or a local has the name of one";
    for (const kl_source *file = plain->sources; file->name; file++)
        if (kli_equal(device->location, "host") && strstr(file->text, "__KLGEN_HOST__"))
            rules->against_remapping =
                "its source tests __KLGEN_HOST__, so its PTX may not show what the CPU runs";
    return KL_OK;
}

kl_status kli_auto_program(kli_arena *arena, const kli_auto_variant *variant,
                           const kli_auto_rules *rules, const kli_program *plain,
                           kli_program *wrapped) {
    if (kli_auto_remaps(&variant->config) && rules->against_remapping)
        return KLI_FAIL(KL_ERROR_COMPILE,
                        "kl_block_x, _y and _z, kl_axes and kl_items are not allowed: %s",
                        rules->against_remapping);
    if (variant->config.values[KLI_RESTRICT] && rules->against_restrict)
        return KLI_FAIL(KL_ERROR_COMPILE, "kl_restrict is not allowed: %s",
                        rules->against_restrict);
    kli_auto_variant allowed = *variant;
    allowed.baked &= ~rules->opaque;
    return write_program(arena, &allowed, rules->keeps_built_ins ? BUILT_INS : "", plain, wrapped);
}

void kli_auto_hide_parameters(size_t added, kli_image *image) {
    added = MIN(added, image->parameter_sizes.count);
    image->parameter_sizes.items += added;
    image->parameter_sizes.count -= added;
    image->parameter_sizes.capacity = 0;
}
