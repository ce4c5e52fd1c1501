#include "spec/keys.h"

#include "spec/model.h"

#define KEY(field, its_kind)                                                                       \
    .name = #field, .kind = KLI_KEY_##its_kind, .in_spec = offsetof(kl_spec, field)
#define PARSED(field, reads) .in_model = offsetof(kli_model, field), .may_read = (reads)
#define SHAPES_A_LAUNCH .flags = KLI_KEY_CAPTURED | KLI_KEY_EVEN_IF_ABSENT

const kli_key kli_keys[] = {
    {KEY(name, TEXT)},
    {KEY(function, TEXT)},
    {KEY(signature, TEXT)},
    {KEY(tune, TUNABLES)},
    {KEY(set, DEFINITIONS)},
    {KEY(defines, DEFINITIONS)},
    {KEY(restrictions, EXPRESSIONS), PARSED(restrictions, KLI_BEFORE_BLOCK)},
    {KEY(problem_size, SIZE), PARSED(problem, KLI_READS_ARGS | KLI_READS_DEVICE)},
    {KEY(block_size, SIZE), PARSED(block, KLI_BEFORE_BLOCK), SHAPES_A_LAUNCH, .rules = "auto max"},
    {KEY(grid_divisor, SIZE), PARSED(divisor, KLI_READS_ANYTHING), SHAPES_A_LAUNCH},
    {KEY(grid_size, SIZE), PARSED(grid, KLI_READS_ANYTHING), SHAPES_A_LAUNCH, .rules = "saturate"},
    {KEY(cluster_size, SIZE), PARSED(cluster, KLI_BEFORE_BLOCK), SHAPES_A_LAUNCH},
    {KEY(shared_memory, EXPRESSION), PARSED(shared_memory, KLI_READS_ANYTHING), SHAPES_A_LAUNCH},
    {KEY(cooperative, SWITCH), SHAPES_A_LAUNCH},
    {KEY(attributes, DEFINITIONS)},
    {KEY(symbols, SYMBOLS)},
    {KEY(tuning_key, TEXT)},
    {KEY(tuning_key_expression, EXPRESSION), PARSED(key, KLI_READS_LAUNCH | KLI_READS_DEVICE)},
    {KEY(options, TEXTS)},
    {KEY(headers, TEXTS)},
    {KEY(sources, SOURCES)},
    {KEY(parameters, PARAMETERS)},
    {KEY(members, MEMBERS)},
    {KEY(template_args, EXPRESSIONS), PARSED(template_args, KLI_BEFORE_BLOCK)},
    {KEY(atol, EXPRESSION)},
    {KEY(rtol, EXPRESSION)},
    {KEY(scratch, TEXTS)},
    {KEY(sorted, TEXTS)},
    {KEY(indices, TEXT)},
    {KEY(wrapper, DEFINITIONS)},
    {0},
};
