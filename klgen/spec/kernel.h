/* An input file and its kernels, which each folder in turn fills in. */
#ifndef KLGEN_SPEC_KERNEL_H
#define KLGEN_SPEC_KERNEL_H

#include "compile/program.h"
#include "klgen/devices.h"
#include "klgen/settings.h"
#include "klgen/slice/outline.h"
#include "klgen/spec/node.h"

typedef struct parameter {
    const char *name;
    const char *type_name; /* as the source spells it */
    struct ctype *type;
    kl_role role;
    place at;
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

typedef struct kernel {
    struct unit *unit;
    const char *name;
    place at;
    node *entry;
    const item *item;
    kli_strings template_names; /* of the parameter that each template argument is for */
    table examples;             /* from a name in expressions to its node */

    kl_spec spec;
    kli_code code;
    const kli_model *draft; /* the first model of the spec, once there is one */
    kli_model model;
    kli_device device; /* a typical one of the first architecture */
    signature signature;
    const char *source_hash, *fingerprint;
    LIST(symbol) variables; /* the __device__ ones that it uses and that have no setter */
    bool launches_kernels;
    struct embedding *embedding;
} kernel;

typedef struct unit {
    const settings *settings;
    const char *path;
    const char *folder; /* of the spec, which its relative paths start from */
    node *spec;         /* an empty map for a bare source */
    kli_sources sources;
    table header_names; /* from a spec's spelling to what to include */
    outline *outline;
    table parses; /* of all the kernels' heads, by program text */
    LIST(kernel *) kernels;
} unit;

typedef LIST(unit *) units;

#endif
