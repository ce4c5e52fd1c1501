/* A kernel's types, in terms that C can express. They outlive the parse that they came from. */
#ifndef KLGEN_TYPES_H
#define KLGEN_TYPES_H

#include "klgen/clang/parse.h"

typedef enum ctype_kind {
    TYPE_VOID,
    TYPE_SCALAR,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_ENUM,
    TYPE_RECORD,
    TYPE_OPAQUE /* incomplete, or nothing that C has; usable behind a pointer */
} ctype_kind;

typedef struct ctype_field {
    const char *name; /* "" for an anonymous member or an unnamed bit-field */
    struct ctype *type;
    size_t bit_offset;
    int bit_width;          /* -1 unless it is a bit-field */
    size_t extra_alignment; /* that C must be told to reach the offset; or 0 */
    bool is_public;
} ctype_field;

typedef struct enumerator {
    const char *name;
    long long value;
} enumerator;

typedef struct ctype {
    ctype_kind kind;
    const char *spelling; /* C's for a scalar, C++'s for a named type */
    kl_type scalar;
    size_t size, alignment;
    struct ctype *target;   /* of a pointer or an array; an enum's integer type */
    const char *qualifiers; /* of a pointer's target: "const " */
    size_t count;
    LIST(ctype_field) fields;
    LIST(enumerator) enumerators;
    bool is_union, is_unnamed, is_packed, is_incomplete;
    const char *refusal; /* why an opaque type cannot be passed by value */
    const file *file;    /* where the user declared it, or NULL */
    size_t line;
    const char *cuda_header;       /* that declares it, if the host may include that */
    const struct cxx_name *in_cxx; /* of a named type, unless it is only a member's */
} ctype;

/* Some layouts take another parse: the reader then adds questions to the request. */
typedef struct type_reader {
    parse *parse;
    parse_request *request;
    size_t answered; /* how many of the request's questions this parse had */
    table known;
    const char *invalid; /* a type in which the parse had an error; else NULL */
    int depth;           /* in records */
} type_reader;

ctype *read_type(type_reader *reader, CXType written);

/* As passed: arrays and references become pointers. */
ctype *read_parameter_type(type_reader *reader, CXType written);

ctype *pointer_to_type(ctype *target, const char *qualifiers);

/* Whether the type, or the elements of an array, are const. */
bool is_const_type(CXType type);
const char *spelling_of(CXType type);

/* layout.c: decides how C reaches each field's offset, or makes the record opaque. */
void plan_layout(ctype *record);

/* Equal for types that hold the same things in the same places. */
const char *type_fingerprint(const ctype *type);

/* The innermost element of an array, and how many there are in all. */
ctype *element_of(ctype *type, size_t *count);

/* How the parameter table classes it; and the one kind of number that it is made of, if any. */
kl_type table_type(const ctype *type);
kl_type component_type(const ctype *type);

#endif
