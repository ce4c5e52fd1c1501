#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "addons/common/spelling.h"
#include "base/file.h"
#include "compile/headers.h"
#include "diagnostics.h"
#include "exchange/export.h"
#include "exchange/python.h"
#include "template.h"

/* The script's names; NULL for those that change nothing without clusters, or on today's GPUs. */
static const char *const attribute_names[KLI_ATTRIBUTE_COUNT] = {
    [KL_ATTRIBUTE_MAX_DYNAMIC_SHARED_MEMORY] = "MAX_DYNAMIC_SHARED_SIZE_BYTES",
    [KL_ATTRIBUTE_SHARED_MEMORY_CARVEOUT] = "PREFERRED_SHARED_MEMORY_CARVEOUT",
    [KL_ATTRIBUTE_CACHE_CONFIG] = "CACHE_CONFIG",
};

/* Kernel Tuner keeps a configuration and its results in one dictionary. */
static bool is_reserved(const char *name) {
    return strstr(name, "nvml_") ||
           kli_is_one_of(name, "grid_size_x grid_size_y grid_size_z cuda_sm_percentage time times "
                               "timestamp compile_time verification_time benchmark_time "
                               "strategy_time framework_time __error__ compute_capability "
                               "verified source_hash");
}

static kl_dim3 given_block(const capture *c) {
    return c->policy.shape ? c->policy.shape->block : c->policy.block_size;
}

static void name_obstacles(const capture *c, kli_strings *names) {
    const kli_model *model = c->model;
    const kl_shape *shape = c->policy.shape;
    bool has_block = kli_dim3_given(given_block(c));
    KLI_EACH_KEY (key)
        if (kli_is_captured(&model->spec, key) &&
            !kli_is_one_of(key->name, "block_size grid_divisor grid_size shared_memory"))
            PUSH(*names, FORMAT("the spec's '%s'", key->name));
    if (kli_strings_have(&c->code->options, KLI_NVCC_OPTION))
        PUSH(*names, "a kernel that needs nvcc");
    if (shape && (kli_dim3_given(shape->cluster) || shape->cooperative))
        PUSH(*names, shape->cooperative ? "a cooperative launch" : "a launch with a cluster_size");
    if (!has_block && !model->block.axes[0])
        PUSH(*names, model->block.rule == KL_BLOCK_GIVEN ? "a launch with no block_size"
                                                         : "block_size auto or max");
    if (has_block && model->block.axes[0])
        PUSH(*names, "a policy that overrides the spec's block_size");
    if (!shape && model->grid.rule == KL_GRID_SATURATE)
        PUSH(*names, "grid_size saturate");
    for (kl_attribute i = 0; (size_t)i < KLI_ATTRIBUTE_COUNT; i++)
        if (model->attributes[i] && !attribute_names[i])
            PUSH(*names, FORMAT("the attribute %s", kli_attribute_name(i)));
    if (!model->tunables.count)
        PUSH(*names, "a kernel with no tunables");
    EACH (tunable, model->tunables)
        if (is_reserved(tunable->name))
            PUSH(*names, FORMAT("a tunable named '%s'", tunable->name));
}

/* The script has only the sizes to go by. */
static kl_status check_data(const capture *c) {
    EACH (r, c->regions) {
        KLI_TRY(read_data(&r->input, r->size, NULL, NULL));
        if (r->reference.path)
            KLI_TRY(read_data(&r->reference, r->size, NULL, NULL));
    }
    return KL_OK;
}

/* What goes between brackets, an item a line. */
static const char *listed(kli_strings items, const char *indent) {
    if (!items.count)
        return "";
    return FORMAT("\n%s    %s,\n%s", indent, joined(&items, FORMAT(",\n%s    ", indent)), indent);
}

static const char *in_function(kli_strings items) {
    return listed(items, "    ");
}

static const char *entry(const char *key, const char *value) {
    return FORMAT("%s: %s", python_string(key), value);
}

typedef LIST(kl_definition) parts;

static void put(parts *script, const char *name, const char *text) {
    PUSH(*script, (kl_definition){name, text});
}

static void put_space(parts *script, const kli_model *model) {
    kli_strings tunables = {0};
    kli_strings defaults = {0};
    kli_strings restrictions = {0};
    EACH (tunable, model->tunables) {
        kli_strings values = {0};
        EACH (value, tunable->values)
            PUSH(values, python_value(*value));
        PUSH(tunables, entry(tunable->name, FORMAT("[%s]", joined(&values, ", "))));
        PUSH(defaults,
             entry(tunable->name, python_value(tunable->values.items[tunable->default_index])));
    }
    EACH (restriction, model->restrictions)
        PUSH(restrictions, FORMAT("lambda p: %s", python_expression(model, *restriction)));
    put(script, "tunables", in_function(tunables));
    put(script, "defaults", in_function(defaults));
    put(script, "restrictions", in_function(restrictions));
}

static void put_kernel(parts *script, const kli_model *model) {
    kli_strings macros = {0};
    kli_strings arguments = {0};
    kli_strings attributes = {0};
    EACH (macro, model->macros)
        PUSH(macros, entry(macro->name, python_expression(model, macro->value)));
    EACH (value, model->template_args)
        PUSH(arguments, python_expression(model, *value));
    for (size_t i = 0; i < KLI_ATTRIBUTE_COUNT; i++)
        if (model->attributes[i])
            PUSH(attributes,
                 entry(attribute_names[i], python_expression(model, model->attributes[i])));
    put(script, "function", python_string(model->spec.function));
    put(script, "signature", python_string(model->spec.signature));
    put(script, "macros", in_function(macros));
    put(script, "template_arguments", in_function(arguments));
    put(script, "attributes", in_function(attributes));
}

static const char *given_axis(kl_dim3 size, size_t axis) {
    int64_t axes[3];
    kli_dim3_read(size, axes);
    return FORMAT("%" PRId64, axes[axis]);
}

static const char *grid_axis(const capture *c, size_t axis) {
    const kli_model *model = c->model;
    if (c->policy.shape)
        return given_axis(c->policy.shape->grid, axis);
    if (model->grid.axes[0])
        return python_expression(model, model->grid.axes[axis]);
    return FORMAT("div_ceil(PROBLEM_SIZE[%zu], %s)", axis,
                  model->divisor.axes[0] ? python_expression(model, model->divisor.axes[axis])
                                         : FORMAT("block[%zu]", axis));
}

static void put_shape(parts *script, const capture *c) {
    const kli_model *model = c->model;
    kli_strings block = {0};
    kli_strings grid = {0};
    for (size_t axis = 0; axis < 3; axis++) {
        PUSH(block, model->block.axes[0] ? python_expression(model, model->block.axes[axis])
                                         : given_axis(given_block(c), axis));
        PUSH(grid, grid_axis(c, axis));
    }
    size_t shared = c->policy.shape ? c->policy.shape->shared_memory : 0;
    put(script, "block_size", joined(&block, ", "));
    put(script, "grid_size", in_function(grid));
    put(script, "shared_memory",
        model->shared_memory && !shared ? python_expression(model, model->shared_memory)
                                        : FORMAT("%zu", shared));
    put(script, "problem_size",
        FORMAT("(%" PRId64 ", %" PRId64 ", %" PRId64 ")", c->problem[0], c->problem[1],
               c->problem[2]));
}

static const char *argument_value(const argument *a) {
    static const char *const elements[KL_TYPE_HANDLE + 1] = {[KL_TYPE_HALF] = "half",
                                                             [KL_TYPE_BFLOAT16] = "bfloat16",
                                                             [KL_TYPE_FLOAT] = "float",
                                                             [KL_TYPE_DOUBLE] = "double"};
    if (!a->bytes)
        return FORMAT("Buffer(region=%zu, offset=%zu, size=%zu, element=%s)", a->region, a->offset,
                      a->size, python_string(elements[a->element_type]));
    kli_text digits = TEXT;
    for (size_t i = 0; i < a->size; i++)
        kli_text_format(&digits, i && i % 4 == 0 ? " %02x" : "%02x",
                        ((const unsigned char *)a->bytes)[i]);
    return FORMAT("bytes.fromhex(\"%s\")", string_of(&digits));
}

static const char *name_in(const char *folder, const data_file *file) {
    return python_string(file->path ? file->path + strlen(path_in(folder, "x")) - 1 : NULL);
}

static const char *optional_number(double number) {
    return number < 0 ? "None" : python_value(kli_double(number));
}

static void put_data(parts *script, const capture *c, const char *folder) {
    kli_strings regions = {0};
    kli_strings arguments = {0};
    kli_strings symbols = {0};
    EACH (r, c->regions)
        if (!r->is_symbol)
            PUSH(regions, FORMAT("Region(%zu, %zu, %s, %s)", r->size, r->misalignment,
                                 name_in(folder, &r->input), name_in(folder, &r->reference)));
    EACH (a, c->arguments)
        PUSH(arguments, FORMAT("(%s, %s)", python_string(a->name), argument_value(a)));
    EACH (y, c->symbols)
        PUSH(symbols,
             entry(y->name, FORMAT("(%s, %zu)", name_in(folder, &c->regions.items[y->region].input),
                                   y->size)));
    kli_strings scratch = {0};
    EACH (name, c->scratch)
        PUSH(scratch, python_string(*name));
    put(script, "scratch", joined(&scratch, ", "));
    char *absolute = realpath(folder, NULL);
    put(script, "data_folder", python_string(absolute ? absolute : folder));
    free(absolute);
    put(script, "regions", listed(regions, ""));
    put(script, "arguments", listed(arguments, ""));
    put(script, "symbols", listed(symbols, ""));
    put(script, "atol", optional_number(c->tolerance.atol));
    put(script, "rtol", optional_number(c->tolerance.rtol));
}

static const char *files_listed(const kl_source *files) {
    kli_strings entries = {0};
    for (; files->name; files++)
        PUSH(entries, entry(files->name, python_string(files->text)));
    return listed(entries, "");
}

/* The macros' place in the program is before the first file of the user's. */
static kl_status put_code(parts *script, const capture *c) {
    kli_code code = *c->code;
    kli_program program;
    kli_model bare = *c->model;
    bare.macros.count = bare.template_args.count = 0;
    KLI_TRY(kli_code_extend(&heap, &code, &c->policy));
    KLI_TRY(kli_program_build(&heap, &bare, &code, &(kli_env){0}, &program));
    EACH (r, c->regions)
        if (r->input.chunks.count)
            return BAD_FILE("it holds a whole large allocation, which the script cannot read; give "
                            "the lengths in the spec's 'buffers', and capture again");
    if (c->pointers.count)
        return BAD_FILE("Kernel Tuner cannot pass '%s', which is a pointer inside a struct",
                        c->pointers.items->name);
    const char *own_files = strstr(program.text, "\n#include <" KLI_EMBEDDED);
    if (!own_files)
        return BAD_FILE("\"source_name\" must start with " KLI_EMBEDDED);
    kli_strings options = {0};
    EACH (option, program.options)
        PUSH(options, python_string(*option));
    put(script, "options", joined(&options, ", "));
    put(script, "before_macros",
        python_string(copy_of(program.text, (size_t)(own_files + 1 - program.text))));
    put(script, "after_macros", python_string(own_files + 1));
    put(script, "sources", files_listed(program.sources));
    put(script, "stand_ins", files_listed(kli_shims));
    return KL_OK;
}

const char *export_script(const capture *c, const char *data_folder) {
    kli_strings obstacles = {0};
    name_obstacles(c, &obstacles);
    if (obstacles.count)
        FATAL((place){.file = c->path}, "Kernel Tuner cannot express %s", joined(&obstacles, ", "));
    require((place){.file = c->path}, check_data(c));

    parts script = {0};
    kli_strings attributes = {0};
    for (size_t i = KLI_COMPUTE_CAPABILITY + 1; i < KLI_DEVICE_ATTRIBUTE_COUNT; i++)
        PUSH(attributes, python_string(kli_device_names[i][0] + strlen("device.")));
    put(&script, "device_attributes", listed(attributes, ""));
    put(&script, "key", python_string(c->key));
    put(&script, "source_hash", python_string(c->source_hash));
    put_space(&script, c->model);
    put_kernel(&script, c->model);
    put_shape(&script, c);
    put_data(&script, c, data_folder);
    require((place){.file = c->path}, put_code(&script, c));
    put(&script, "arithmetic", fill_template("export.arithmetic.py", NULL));
    put(&script, "verification", fill_template("export.verification.py", NULL));
    put(&script, "tuning", fill_template("export.tuning.py", NULL));
    return fill_template("export.py", script.items);
}
