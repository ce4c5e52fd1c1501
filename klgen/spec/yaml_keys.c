#include "klgen/spec/yaml_keys.h"

#include "base/text.h"

const yaml_key yaml_keys[] = {
    {"function", .about = "The __global__ function; default: the entry's name."},
    {"for", .about = "Names and their values: one instance for each combination.",
     .has_own_reader = true},
    {"include", .about = "Files of keys that several specs share.", .has_own_reader = true},
    {"signature", .about = "Parameter types that pick among overloads.", .has_own_reader = true},
    {"template", .about = "Template arguments by name; a list for a pack.", .has_own_reader = true},
    {"arg_names", .about = "Names for the arguments of a pack.", .has_own_reader = true},
    {"tune", .about = "Tunable parameters.", .pragmas = "tune", .has_own_reader = true},
    {"auto", .about = "The automatic tunables that are allowed, or false; default: all.",
     .has_own_reader = true},
    {"set", .about = "Named expressions.", .pragmas = "set"},
    {"defines", .about = "Macros: an expression, or {text: C++ text}.",
     .pragmas = "defines define"},
    {"inputs", .about = "Launcher arguments that only expressions see, with their C types.",
     .has_own_reader = true},
    {"example", .about = "Stand-ins for baked values at build time.", .has_own_reader = true},
    {"restrictions", .about = "Conditions on a configuration.",
     .pragmas = "restrictions restriction"},
    {"problem_size", .about = "What wisdom is keyed on.", .pragmas = "problem_size problem_dim"},
    {"block_size", .about = "One to three expressions, auto or max.",
     .pragmas = "block_size block_dim"},
    {"grid_divisor", .about = "How much of the problem one block covers.",
     .pragmas = "grid_divisor grid_divisors"},
    {"grid_size", .about = "One to three expressions, or saturate.",
     .pragmas = "grid_size grid_dim"},
    {"cluster_size", .about = "Blocks per cluster."},
    {"shared_memory", .about = "Dynamic shared memory, in bytes.", .pragmas = "shared_memory"},
    {"cooperative", .about = "Whether the whole grid can synchronise."},
    {"attributes", .about = "Function attributes."},
    {"buffers", .about = "Lengths of pointer arguments, in elements.", .pragmas = "buffers buffer",
     .has_own_reader = true},
    {"tolerance", .about = "How far kltune lets a result differ: atol + rtol * |reference|.",
     .has_own_reader = true},
    {"scratch", .about = "Buffers and variables whose contents kltune does not compare."},
    {"sorted", .about = "Buffers and variables that the kernel needs in ascending order."},
    {"symbols", .about = "The __constant__ and __device__ variables that get setters.",
     .has_own_reader = true},
    {"tuning_key", .about = "The wisdom's name, or {expression: ...}; default: the entry's name.",
     .pragmas = "tuning_key", .has_own_reader = true},
    {"compiler",
     .about = "nvrtc or nvcc; default: NVRTC, unless it cannot compile the kernel as nvcc does.",
     .has_own_reader = true},
    {"options", .about = "Compiler options.", .has_own_reader = true},
    {"headers", .about = "Headers to include first.", .has_own_reader = true},
    {0},
};

kli_key spec_key(const char *name) {
    KLI_EACH_KEY (key)
        if (kli_equal(key->name, name))
            return *key;
    return (kli_key){.name = name};
}
