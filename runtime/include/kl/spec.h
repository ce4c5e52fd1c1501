/* A kernel and its tuning space, as data. klgen writes these tables; kl_kernel_create takes them.
 * Each list ends with a zeroed entry, and NULL is an empty list. An "expression" is text in the
 * spec language, where 'float' is a string. */
#ifndef KL_SPEC_H
#define KL_SPEC_H

#include <stdbool.h>
#include <stddef.h>

typedef enum kl_type {
    KL_TYPE_BYTES = 0, /* a struct, a union, or anything else that expressions cannot read */
    KL_TYPE_BOOL = 1,
    KL_TYPE_INT8 = 2,
    KL_TYPE_INT16 = 3,
    KL_TYPE_INT32 = 4,
    KL_TYPE_INT64 = 5,
    KL_TYPE_UINT8 = 6,
    KL_TYPE_UINT16 = 7,
    KL_TYPE_UINT32 = 8,
    KL_TYPE_UINT64 = 9,
    KL_TYPE_FLOAT = 10,
    KL_TYPE_DOUBLE = 11,
    KL_TYPE_POINTER = 12,
    KL_TYPE_HALF = 13,
    KL_TYPE_BFLOAT16 = 14,
    KL_TYPE_HANDLE = 15 /* holds an address or a driver object: a texture, a struct with pointers */
} kl_type;

/* Parameters come in this order: the two sizes, then inputs, then the kernel's arguments. */
typedef enum kl_role {
    KL_ROLE_ARGUMENT = 0,     /* passed to the kernel */
    KL_ROLE_INPUT = 1,        /* seen by expressions only */
    KL_ROLE_PROBLEM_SIZE = 2, /* a kl_dim3 */
    KL_ROLE_BLOCK_SIZE = 3    /* a kl_dim3 */
} kl_role;

typedef struct kl_parameter {
    const char *name;
    kl_type type;
    size_t size; /* in bytes; 0 means the size of `type`. An input of n times that is an array */
    kl_role role;
    const char *type_name; /* as the kernel spells it; may be NULL */
    kl_type element_type;  /* for a pointer: the type and size of its elements */
    size_t element_size;
    const char *length; /* for a pointer: an expression that counts its elements; may be NULL */
} kl_parameter;

/* A member of a struct. Expressions can read the members of a parameter. For a buffer or a symbol
 * whose elements are structs, kltune compares each member according to its type. */
typedef struct kl_member {
    const char *name; /* "grid.nx", or "particles[].mass" */
    kl_type type;
    size_t size; /* as in kl_parameter */
    size_t offset;
    unsigned char first_bit, bit_count; /* of a bit-field, within the byte at `offset` */
    kl_type element_type;               /* for a pointer: the type and size of its elements */
    size_t element_size;
} kl_member;

typedef enum kl_macro {
    KL_MACRO_AUTO = 0, /* a macro if the sources mention it and it is no template argument */
    KL_MACRO_ALWAYS = 1,
    KL_MACRO_NEVER = 2
} kl_macro;

typedef struct kl_tunable {
    const char *name;
    const char *values;        /* constants: "64, 128, 256" */
    const char *default_value; /* NULL: the first */
    const char *priors;        /* a weight for each value; may be NULL */
    kl_macro macro;
} kl_tunable;

typedef struct kl_definition {
    const char *name;
    const char *value; /* an expression */
} kl_definition;

typedef struct kl_source {
    const char *name;
    const char *text; /* NULL: read the file `name` */
} kl_source;

typedef enum kl_symbol_use {
    KL_SYMBOL_REQUIRED = 0, /* has no initialiser: a launch warns if it was never set */
    KL_SYMBOL_OPTIONAL = 1,
    KL_SYMBOL_UNUSED = 2, /* this kernel does not use it, but another in its source may */
    KL_SYMBOL_AWAITED = 3 /* the source's own host code writes it: a launch fails until it is set */
} kl_symbol_use;

/* A __constant__ or __device__ variable that the host sets. */
typedef struct kl_symbol {
    const char *name;
    size_t size; /* in bytes; 0 if it varies, and each binary takes as much as it holds */
    kl_symbol_use use;
    kl_type element_type; /* the type and size of its elements */
    size_t element_size;
} kl_symbol;

typedef struct kl_spec {
    size_t size; /* not read */
    const char *name;
    const char *function;     /* NULL: `name` */
    const char *signature;    /* "int, float *" picks among overloads */
    const char *tuning_key;   /* NULL: `name` */
    const kl_source *sources; /* the kernel's file, then any headers */
    const char *const *headers;
    const char *const *options;
    const kl_parameter *parameters;
    const kl_member *members;
    const kl_symbol *symbols;
    const kl_tunable *tune;
    const kl_definition *set;
    const kl_definition *defines;
    const kl_definition *attributes;
    /* From here to `tuning_key_expression`, every string is an expression. */
    const char *const *template_args; /* in the order of the template's parameters */
    const char *const *restrictions;
    const char *problem_size[3];
    const char *block_size[3]; /* or {"auto"}, {"max"} */
    const char *grid_divisor[3];
    const char *grid_size[3]; /* or {"saturate"} */
    const char *cluster_size[3];
    bool cooperative;
    const char *shared_memory;
    const char *atol, *rtol; /* for kltune's verification; NULL: what suits the element type */
    const char *tuning_key_expression; /* computes each launch's tuning key; may be NULL */
    const char *const *scratch; /* names of buffers and symbols that kltune does not compare */
    const char *const *sorted;  /* names of buffers and symbols that must be in ascending order */
    /* The y and z indices that the kernel reads, as in "blockIdx.y threadIdx.z"; may be NULL. */
    const char *indices;
    const kl_definition *wrapper; /* from klgen, for the automatic tunables */
} kl_spec;

/* In C, these add a list's zeroed last entry:
 * .tune = KL_LIST(kl_tunable, {"threads", "64, 128"}) */
#define KL_LIST(type, ...) ((type const[]){__VA_ARGS__, {0}})
#define KL_STRINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

#endif
