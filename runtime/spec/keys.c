#include "spec/keys.h"

#include "spec/model.h"

#define KEY(field, its_kind)                                                                       \
    .name = #field, .kind = KLI_KEY_##its_kind, .in_spec = offsetof(kl_spec, field)
#define PARSED(field, reads) .in_model = offsetof(kli_model, field), .may_read = (reads)
#define YAML_ONLY(text) .name = (text), .flags = KLI_KEY_OWN_READER
#define SHAPES_A_LAUNCH .flags = KLI_KEY_CAPTURED | KLI_KEY_EVEN_IF_ABSENT

const kli_key kli_keys[] = {
    {KEY(name, TEXT)},
    {KEY(function, TEXT), .about = "The __global__ function; default: the entry's name."},
    {KEY(signature, TEXT), .flags = KLI_KEY_OWN_READER,
     .about = "Parameter types that pick among overloads."},
    {YAML_ONLY("template"), .about = "Template arguments by name; a list for a pack."},
    {YAML_ONLY("arg_names"), .about = "Names for the arguments of a pack."},
    {KEY(tune, TUNABLES), .flags = KLI_KEY_OWN_READER, .pragmas = "tune",
     .about = "Tunable parameters."},
    {KEY(set, DEFINITIONS), .pragmas = "set", .about = "Named expressions."},
    {KEY(defines, DEFINITIONS), .pragmas = "defines define",
     .about = "Macros: an expression, or {text: C++ text}."},
    {YAML_ONLY("inputs"),
     .about = "Launcher arguments that only expressions see, with their C types."},
    {YAML_ONLY("example"), .about = "Stand-ins for baked values at build time."},
    {KEY(restrictions, EXPRESSIONS), PARSED(restrictions, KLI_BEFORE_BLOCK),
     .pragmas = "restrictions restriction", .about = "Conditions on a configuration."},
    {KEY(problem_size, SIZE), PARSED(problem, KLI_READS_ARGS | KLI_READS_DEVICE),
     .pragmas = "problem_size problem_dim", .about = "What wisdom is keyed on."},
    {KEY(block_size, SIZE), PARSED(block, KLI_BEFORE_BLOCK), SHAPES_A_LAUNCH, .rules = "auto max",
     .pragmas = "block_size block_dim", .about = "One to three expressions, auto or max."},
    {KEY(grid_divisor, SIZE), PARSED(divisor, KLI_READS_ANYTHING), SHAPES_A_LAUNCH,
     .pragmas = "grid_divisor grid_divisors", .about = "How much of the problem one block covers."},
    {KEY(grid_size, SIZE), PARSED(grid, KLI_READS_ANYTHING), SHAPES_A_LAUNCH, .rules = "saturate",
     .pragmas = "grid_size grid_dim", .about = "One to three expressions, or saturate."},
    {KEY(cluster_size, SIZE), PARSED(cluster, KLI_BEFORE_BLOCK), SHAPES_A_LAUNCH,
     .about = "Blocks per cluster."},
    {KEY(shared_memory, EXPRESSION), PARSED(shared_memory, KLI_READS_ANYTHING), SHAPES_A_LAUNCH,
     .pragmas = "shared_memory", .about = "Dynamic shared memory, in bytes."},
    {KEY(cooperative, SWITCH), SHAPES_A_LAUNCH, .about = "Whether the whole grid can synchronise."},
    {KEY(attributes, DEFINITIONS), .about = "Function attributes."},
    {YAML_ONLY("buffers"), .pragmas = "buffers buffer",
     .about = "Lengths of pointer arguments, in elements."},
    {YAML_ONLY("tolerance"),
     .about = "How far kltune lets a result differ: atol + rtol * |reference|."},
    {KEY(symbols, SYMBOLS), .flags = KLI_KEY_OWN_READER,
     .about = "The __constant__ and __device__ variables that get setters."},
    {KEY(tuning_key, TEXT), .flags = KLI_KEY_OWN_READER, .pragmas = "tuning_key",
     .about = "The wisdom's name; default: the entry's name."},
    {KEY(options, TEXTS), .flags = KLI_KEY_OWN_READER, .about = "NVRTC options."},
    {KEY(headers, TEXTS), .flags = KLI_KEY_OWN_READER, .about = "Headers to include first."},
    {KEY(sources, SOURCES)},
    {KEY(parameters, PARAMETERS)},
    {KEY(members, MEMBERS)},
    {KEY(template_args, EXPRESSIONS), PARSED(template_args, KLI_BEFORE_BLOCK)},
    {KEY(atol, EXPRESSION)},
    {KEY(rtol, EXPRESSION)},
    {0},
};
