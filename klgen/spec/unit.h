/* One input file, a spec or a source, and the kernels that it stands for. */
#ifndef KLGEN_UNIT_H
#define KLGEN_UNIT_H

#include "compile/program.h"
#include "klgen/clang/types.h"
#include "klgen/spec/node.h"

typedef struct settings {
    kli_strings options;       /* for NVRTC, with -I and -D */
    kli_strings architectures; /* at least one: "90", "90a" */
    kli_strings wisdom;
    const char *output, *depfile;
    bool json, no_check;
    bool embeds_binaries;               /* --arch was given */
    const char *kernel, *device, *size; /* of `explain` */
    int capability;
    kli_strings files;
} settings;

static inline bool compiles(const settings *s) {
    return s->embeds_binaries || !s->no_check;
}

typedef struct parameter {
    const char *name;
    const char *type_name; /* as the source spells it */
    ctype *type;
    kl_role role;
    place at;
} parameter;

typedef struct symbol {
    const char *name;
    ctype *element;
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
    const char *source_hash;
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

/* unit.c */

bool is_spec_file(const char *path);

/* Reads the file and its sources, and no more. */
unit *unit_open(const settings *s, const char *path);

/* Finds the kernels and resolves them; with a name, only that one. */
void unit_resolve(unit *u, const char *only);

/* The options of the command line and then of the entry, which may be NULL. */
kli_code unit_code(const unit *u, const node *entry);

/* discover.c */

/* A parse of every kernel's head under these macros and headers. NULL: the command line's. */
const parse *discover(unit *u, const char *program, const kli_code *code);
parse_request request_for(const unit *u, const reach *r, const char *program, const kli_code *code);

/* Ends the program if an error, or a missing header, bears on what is reached. */
void refuse_doubt(const parse *p, const reach *r, const char *program, const char *kernel_name);

/* The parse under the command line's macros, with every kernel put to that test. */
const parse *discover_beyond_doubt(unit *u);
void warn_missing_headers(const parse *p);
bool has_error_in(const parse *p, const bool *items, const parse_error **error);

/* Ends the program, saying why, if the source has no such kernel. */
const declaration *find_kernel(const parse *p, const char *function, const node *entry, place at);

/* entry.c: the keys that need no signature. */
void read_entry(kernel *k);
void check_entry_keys(const node *entry, const char *where);
const char *expression_of(const node *n, const char *what);

/* template_args.c */

typedef struct template_parameter {
    const char *name;
    enum {
        TAKES_TYPE,
        TAKES_VALUE
    } takes; /* a template counts as a type */
    bool is_pack;
    const char *type; /* of a value */
    bool is_enum;
    const char *default_text; /* may be NULL */
} template_parameter;

typedef LIST(template_parameter) template_parameters;
template_parameters template_parameters_of(const declaration *d);

/* The first parameter that the entry gives no argument and that has no default; else NULL. */
const char *missing_template_argument(const declaration *d, const node *entry);
void bind_template_arguments(kernel *k, const declaration *d);

/* C++ text as an expression, in which the spec's own names stand for their values. */
const char *text_expression(const kernel *k, const char *text);

/* example.c */
void read_examples(kernel *k);

/* For kli_model_options. `user` is a stand_in. */
typedef struct stand_in {
    const kernel *kernel;
    int64_t shift; /* added to each number, to see what changes */
    bool was_used;
} stand_in;
bool give_stand_in(const char *name, void *user, kli_value *value);

/* The arguments that `example` gives. Returns a name that baking needs and it lacks, or NULL. */
const char *example_arguments(const kernel *k, const void *const **out);

/* signature.c */

/* Reads the signature, and refuses one that changes with a tunable or a baked value. Returns the
 * default configuration's parse, for the caller to free. `code` is all that the kernel reaches. */
parse *read_signature(kernel *k, const reach *code, const kli_strings *texts);

/* resolve.c */
void resolve_kernel(kernel *k);

/* Builds a model of the spec as it stands, or ends the program at the text that is at fault. */
void build_model(const kernel *k, stand_in *unknown_names, kli_model *model);
kli_program build_program(const kernel *k, const kli_model *model, const kli_value *config,
                          const void *const *args);

/* agreement.c: refuses what would let the code and the launch silently disagree. */
void check_agreement(const kernel *k, const reach *code, const parse *p);

/* Warns of each mutable __device__ variable that has no setter. */
void warn_about_state(const kernel *k, const reach *code, const parse *p);

#endif
