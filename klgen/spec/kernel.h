/* An input file and its kernels, which each folder in turn fills in. */
#ifndef KLGEN_SPEC_KERNEL_H
#define KLGEN_SPEC_KERNEL_H

#include "compile/program.h"
#include "klgen/devices.h"
#include "klgen/settings.h"
#include "klgen/slice/prune.h"
#include "klgen/spec/node.h"

typedef struct parameter {
    const char *name;
    const char *type_name; /* as the source spells it */
    struct ctype *type;
    kl_role role;
    place at;
    const char *pattern; /* its type in the template's declaration; else NULL */
} parameter;

typedef struct symbol {
    const char *name;
    struct ctype *element;
    size_t count; /* 0 if it depends on the configuration */
    kl_symbol_use use;
    place at;
} symbol;

/* What one parse says that a kernel takes. */
typedef struct signature {
    LIST(parameter) parameters; /* inputs, then arguments */
    LIST(symbol) symbols;
} signature;

typedef enum compiler_choice {
    EITHER_COMPILER, /* NVRTC, unless it turns out that it cannot */
    WITH_NVRTC,
    WITH_NVCC
} compiler_choice;

/* A name of an entry's `for`, with its value in one instance. */
typedef struct choice {
    const char *name, *text;
    place at;
    bool is_pack;
    enum {
        CHOOSES_OTHER, /* what cannot be a template argument in the caller's C++ */
        CHOOSES_TYPE,
        CHOOSES_NUMBER,
        CHOOSES_ENUMERATOR /* that does not just stand for a number */
    } kind;
    const struct cxx_name *type; /* the one chosen, or the enumerator's */
    long long number;
} choice;

typedef LIST(choice) choices;

/* What an expression reads from the source, such as F::block.x. */
typedef struct source_constant {
    const char *code;
    place at;
    bool is_in_macro;
    const char *value;   /* as an expression */
    const char *literal; /* for a macro that is nothing else, if its type needs a suffix */
} source_constant;

typedef struct kernel {
    struct unit *unit;
    const char *name;
    const char *family; /* the name of the entry with `for` that it is an instance of; or NULL */
    choices choices;
    LIST(source_constant) constants;
    place at;
    node *entry;
    bool is_optional; /* klgen found it by itself, and skips it if it cannot have a launcher */
    bool is_local;    /* it is static, or in an anonymous namespace */
    const item *item;
    const reach *reach;         /* all the code that it needs */
    kli_strings template_names; /* of the parameter that each template argument is for */
    table examples;             /* from a name in expressions to its node */

    kl_spec spec;
    kli_code code;
    const kli_model *draft; /* the first model of the spec, once there is one */
    kli_model model;
    const char *default_program; /* with stand-ins for baked values */
    kli_device device;           /* a typical one of the first architecture */
    signature signature;
    const char *source_hash, *fingerprint;
    LIST(symbol) variables; /* the __device__ ones that it uses and that have no setter */
    edits sharing;          /* that make its code use their owners' */
    uint64_t variable_group;
    const char *automatic; /* the names of its automatic tunables; NULL for none */
    edits wrapping;
    const char *wrapper_refusal; /* why it cannot have them; or NULL */
    compiler_choice compiler;
    const char *why_nvcc; /* unless the entry asks for it */
    place why_nvcc_at;
    kli_strings all_defines;     /* with those from the build that it does not use */
    kli_strings own_headers;     /* the entry's, without those that NVRTC needs added */
    const kl_source *as_written; /* what nvcc compiles */
    const char *host_refusal;    /* a macro that the CPU location would get wrong, or NULL */
    struct embedding *embedding;
} kernel;

static inline bool may_be_tuned(const kernel *k) {
    return k->model.tunables.count || (k->automatic && !k->wrapper_refusal);
}

static inline bool has_setter(const kernel *k, const char *name) {
    EACH (y, k->signature.symbols)
        if (kli_equal(y->name, name))
            return true;
    return false;
}

typedef struct unit {
    const settings *settings;
    const char *path;
    const char *folder;       /* of the spec, which its relative paths start from */
    node *spec;               /* an empty map for a bare source */
    kli_strings other_inputs; /* that the output depends on, such as what the spec includes */
    kli_sources sources;
    table header_names; /* from a spec's spelling to what to include */
    kli_strings inherited_headers;
    outline *outline;
    bool has_pragmas;
    table parses;   /* of all the kernels' heads, by program text */
    table surveyed; /* the options under which that is done */
    LIST(kernel *) kernels;
    node *additions;             /* to the entries that are found, by function; may be NULL */
    LIST(kl_definition) skipped; /* each function that has no entry, and why */
} unit;

typedef LIST(unit *) units;

#endif
