/* A source and its headers as tokens, directives and top-level declarations ("items").
 *
 * This is not a C++ parser. It cuts the text, in every branch of an #if, since a tunable may switch
 * any on. In the branches that are taken, libclang then says what each piece declares and what each
 * name means: see clang/survey.h. */
#ifndef KLGEN_OUTLINE_H
#define KLGEN_OUTLINE_H

#include "base/lexer.h"
#include "compile/sources.h"
#include "diagnostics.h"

/* What a word says, itself or through the macros that it expands to. */
enum {
    SAYS_GLOBAL = 1,
    SAYS_DEVICE = 2,
    SAYS_CONSTANT = 4,
    SAYS_SHARED = 8,
    SAYS_HOST = 16,
    SAYS_CONSTEXPR = 32,
    SAYS_CONST = 64,
    SAYS_STRUCTURE = 128, /* a macro with braces or semicolons */
    SAYS_DEVICE_SIDE = SAYS_GLOBAL | SAYS_DEVICE | SAYS_CONSTANT | SAYS_SHARED
};

/* One for each distinct token text. */
typedef struct word {
    const char *text;
    size_t index;
    unsigned says;
    bool is_keyword, is_class;
    bool is_in_source;                 /* or in the value of a macro from outside */
    bool is_pasted, is_local_in_macro; /* a macro's expansion uses it so */
    LIST(struct item *) items;         /* that declare it */
    LIST(struct directive *) macros;   /* that define it */
} word;

typedef struct token {
    word *word;
    kli_token_kind kind;
    size_t begin, end;       /* offsets in the file's text */
    int depth;               /* of brackets; a bracket itself counts as outside */
    struct directive *guard; /* the #if, #elif or #else that it is under */
    bool is_resolved;        /* libclang has looked it up */
    bool means_item;         /* and found an item; as a macro argument it may mean a local too */
    /* Of a local, a parameter, a member or an enumerator's own declaration: where it is declared.
     * Such a token names no item. */
    const struct token *local;
} token;

typedef LIST(token) tokens;

typedef struct directive {
    struct file *file;
    const char *name; /* "define" */
    size_t begin, end;
    tokens tokens; /* after the name */
    struct directive *guard;
    struct directive *previous; /* of an #elif or #else: the branch before */
    size_t index;
} directive;

typedef LIST(const directive *) directives;

typedef enum item_kind {
    ITEM_FUNCTION,
    ITEM_VARIABLE,
    ITEM_TYPE,   /* also typedefs, aliases and using-declarations */
    ITEM_ALWAYS, /* namespace braces, using-directives, pragma operators */
    ITEM_ASSERTION,
    ITEM_MACRO,    /* a macro that expands to whole declarations */
    ITEM_FRAGMENT, /* a whole file that is included inside another item */
    ITEM_NEVER     /* explicit instantiations */
} item_kind;

typedef struct item {
    struct file *file;
    size_t index;
    item_kind kind;
    size_t first, last; /* tokens */
    size_t head;        /* the first token after any template <...> */
    size_t open, close; /* of a function: its parameters' brackets; else 0 */
    size_t body;        /* its opening brace, or 0 */
    unsigned says;      /* of the words before the parameters or the body */
    LIST(word *) names;
    word *owner; /* the class of an out-of-line member */
    bool is_operator, is_specialization;
    bool is_surveyed;
    LIST(word *) hidden_names; /* that it uses through macros */
    LIST(struct item *) tied;  /* with which it makes one declaration */
    LIST(struct item *) fragments;
    LIST(struct item *) methods; /* of a class and its nested classes, in order */
} item;

typedef struct file {
    kli_source_file source;
    size_t index;
    tokens tokens; /* outside directives */
    LIST(directive *) directives;
    LIST(item *) items;
    LIST(directive *) included_by;
    bool is_fragment;
} file;

typedef enum host_access {
    HOST_READS,
    HOST_MAY_WRITE,
    HOST_SETS /* with cudaMemcpyToSymbol */
} host_access;

static inline host_access access_of_call(const char *function) {
    return strstr(function, "ToSymbol")                                       ? HOST_SETS
           : strstr(function, "FromSymbol") || strstr(function, "SymbolSize") ? HOST_READS
                                                                              : HOST_MAY_WRITE;
}

/* A mutable __constant__, __device__ or __managed__ variable, or a device function's static. */
typedef struct variable {
    const char *name; /* qualified */
    word *word;
    item *item;
    const token *declarator; /* NULL if a macro makes the name */
    bool is_constant, is_static, is_extern, is_in_template, holds_function;
    place host_use; /* where the source's host code uses it; has no file if there is none */
    host_access host_access;
} variable;

/* Of a device variable, by host code in another source of the program. */
typedef struct outside_use {
    const char *name;        /* qualified */
    const char *declared_in; /* the file's identity; NULL if it is extern there */
    place at;
    host_access access;
} outside_use;

typedef struct outline {
    LIST(file *) files;
    table words;
    size_t word_count, directive_count;
    LIST(item *) items; /* of all files, methods aside */
    size_t item_count;  /* with them */
    bool has_host_code;
    LIST(variable) variables;
    LIST(outside_use) outside_uses;
} outline;

/* `defines` are macros from outside the source, as NAME=VALUE. */
outline *outline_read(const kli_sources *sources, const kli_strings *defines);

/* After more is known of what the items say. */
void note_host_code(outline *o);

/* Lexes loose C++ text from a spec. */
tokens outline_lex(outline *o, const char *text);

/* items.c: fills in the file's items. */
void split_items(outline *o, file *f);

/* Whether the tokens from `first` to `last` do what only host code can. */
bool looks_like_host_code(const file *f, size_t first, size_t last);

static inline bool token_is(const token *t, const char *text) {
    return kli_equal(t->word->text, text);
}

static inline bool is_name(const token *t) {
    return t->kind == KLI_TOKEN_NAME && !t->word->is_keyword;
}

static inline size_t item_begin(const item *i) {
    return i->file->tokens.items[i->first].begin;
}

static inline size_t item_end(const item *i) {
    return i->file->tokens.items[i->last].end;
}

static inline bool has_empty_body(const item *i) {
    return i->body == i->close + 1 && i->last == i->body + 1;
}

/* The header of an #include, without its brackets; NULL for a computed one or another directive. */
const char *included_header(const directive *d);

static inline bool source_mentions(const outline *o, const char *name) {
    const word *w = table_get(&o->words, name);
    return w && w->is_in_source;
}

static inline bool is_conditional(const directive *d) {
    return kli_starts_with(d->name, "if") || kli_starts_with(d->name, "el");
}

/* As the operand of sizeof or decltype, which needs no storage. */
static inline bool is_only_measured(const token *t) {
    while (token_is(t - 1, "::"))
        t -= is_name(t - 2) ? 2 : 1;
    const token *before = token_is(t - 1, "(") ? t - 2 : t - 1;
    return kli_is_one_of(before->word->text, "sizeof decltype __typeof__");
}

/* Whether a name that libclang has not seen follows a type. */
static inline bool seems_declared(const token *t) {
    const token *before = t - 1;
    if (kli_is_one_of(before->word->text, "* &") && before[-1].word->is_keyword)
        before--;
    return before->kind == KLI_TOKEN_NAME &&
           !kli_is_one_of(before->word->text, "return else do case sizeof throw and or not");
}

/* The name of the innermost call that has the token among its arguments; NULL if there is none. */
const token *call_around(const item *i, const token *t);

/* A function with a body that only the host can run. */
static inline bool is_host_definition(const outline *o, const item *i) {
    return o->has_host_code && i->kind == ITEM_FUNCTION && i->body &&
           !(i->says & (SAYS_DEVICE_SIDE | SAYS_CONSTEXPR));
}

/* In any of the spellings that Kernel Launcher takes. */
bool is_kernel_pragma(const directive *d);

/* One that klgen writes, or that comes with libkl. */
bool is_launcher_header(const char *header);

/* Not const; a pointer to const is mutable. */
bool is_mutable_variable(const item *i);

file *outline_file(const outline *o, const char *name);
/* The one that holds the offset; NULL in a directive or between tokens. */
token *token_at(const file *f, size_t offset);
item *item_at(const file *f, size_t offset);
place place_in(const file *f, size_t offset);

/* The first kernel item that declares the last part of a qualified name; NULL if none does. */
item *find_kernel_item(const outline *o, const char *function);

#endif
