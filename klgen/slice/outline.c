#include "klgen/slice/outline.h"

#include <stdlib.h>

#include "compile/headers.h"

static const char keywords[] =
    "alignas alignof asm auto bool break case catch char char16_t char32_t class const constexpr "
    "consteval const_cast continue decltype default delete do double dynamic_cast else enum "
    "explicit extern false final float for friend goto if inline int long mutable namespace new "
    "noexcept nullptr operator override private protected public register reinterpret_cast "
    "requires return short signed sizeof static static_assert static_cast struct switch template "
    "this throw true try typedef typename union unsigned using virtual void volatile wchar_t while "
    "__align__ __attribute__ __builtin_align__ __cluster_dims__ __constant__ __declspec __device__ "
    "__forceinline__ __global__ __grid_constant__ __host__ __inline__ __launch_bounds__ "
    "__managed__ __maxnreg__ __noinline__ __restrict __restrict__ __shared__ __typeof__ _Pragma";

static const struct {
    const char *text;
    unsigned says;
} meanings[] = {
    {"__global__", SAYS_GLOBAL},     {"__device__", SAYS_DEVICE},   {"__managed__", SAYS_DEVICE},
    {"__constant__", SAYS_CONSTANT}, {"__shared__", SAYS_SHARED},   {"__host__", SAYS_HOST},
    {"constexpr", SAYS_CONSTEXPR},   {"consteval", SAYS_CONSTEXPR}, {"const", SAYS_CONST},
    {";", SAYS_STRUCTURE},           {"{", SAYS_STRUCTURE},         {"}", SAYS_STRUCTURE},
    {"_Pragma", SAYS_STRUCTURE},
};

static word *intern(outline *o, const char *text, size_t length) {
    word **known = (word **)table_at(&o->words, text, length);
    if (*known)
        return *known;
    word *w = *known = NEW(word, 1);
    w->text = copy_of(text, length);
    w->index = o->word_count++;
    w->is_in_source = !o->items.count;
    w->is_keyword = kli_is_name_start(*w->text) && kli_is_one_of(w->text, keywords);
    for (size_t i = 0; i < KLI_COUNT(meanings); i++)
        w->says |= kli_equal(meanings[i].text, w->text) ? meanings[i].says : 0;
    return w;
}

static token make_token(outline *o, kli_token lexed, const char *text) {
    size_t begin = (size_t)(lexed.start - text);
    return (token){intern(o, lexed.start, lexed.length), lexed.kind, begin,
                   .end = begin + lexed.length};
}

tokens outline_lex(outline *o, const char *text) {
    tokens list = {0};
    kli_lexer lexer = {.at = text, .mid_line = true};
    for (kli_token lexed; (lexed = kli_lex(&lexer)).kind != KLI_TOKEN_END;)
        PUSH(list, make_token(o, lexed, text));
    return list;
}

typedef struct branch {
    directive *directive;
    int depth_before; /* each branch starts from it, so that two heads may share one body */
    bool is_dead;     /* under #if 0, which often holds prose or broken code */
} branch;

typedef struct scanner {
    LIST(branch) branches;
    int depth;
} scanner;

static directive *current_guard(const scanner *s) {
    return s->branches.count ? LAST(s->branches).directive : NULL;
}

static bool is_dead(const scanner *s) {
    return s->branches.count && LAST(s->branches).is_dead;
}

static void follow_conditional(scanner *s, directive *d) {
    bool continues = kli_is_one_of(d->name, "elif else elifdef elifndef");
    if ((continues || kli_equal(d->name, "endif")) && s->branches.count) {
        branch ended = s->branches.items[--s->branches.count];
        d->previous = ended.directive;
        s->depth = continues ? ended.depth_before : s->depth;
    }
    d->guard = current_guard(s);
    if (continues || kli_is_one_of(d->name, "if ifdef ifndef")) {
        bool is_zero =
            kli_equal(d->name, "if") && d->tokens.count == 1 && token_is(d->tokens.items, "0");
        branch entered = {d, s->depth, is_zero || is_dead(s)};
        PUSH(s->branches, entered);
    }
}

static directive *read_directive(outline *o, file *f, kli_lexer *lexer, kli_token hash) {
    const char *text = f->source.text;
    directive *d = NEW(directive, 1);
    *d = (directive){
        .file = f, .name = "", .begin = (size_t)(hash.start - text), .index = o->directive_count++};
    d->end = d->begin + 1;
    for (kli_token lexed; (lexed = kli_lex(lexer)).kind != KLI_TOKEN_END_OF_LINE;) {
        token t = make_token(o, lexed, text);
        d->end = t.end;
        if (*d->name)
            PUSH(d->tokens, t);
        else
            d->name = t.word->text;
    }
    return d;
}

static void scan(outline *o, file *f) {
    scanner s = {0};
    kli_lexer lexer = {.at = f->source.text};
    for (kli_token lexed; (lexed = kli_lex(&lexer)).kind != KLI_TOKEN_END;) {
        if (lexed.kind == KLI_TOKEN_HASH) {
            directive *d = read_directive(o, f, &lexer, lexed);
            follow_conditional(&s, d);
            PUSH(f->directives, d);
            if (kli_equal(d->name, "define") && d->tokens.count && !is_dead(&s))
                PUSH(d->tokens.items[0].word->macros, d);
        } else if (!is_dead(&s)) {
            token t = make_token(o, lexed, f->source.text);
            bool is_symbol = t.kind == KLI_TOKEN_SYMBOL;
            s.depth -= is_symbol && strchr(")]}", *lexed.start) && s.depth > 0;
            t.depth = s.depth;
            t.guard = current_guard(&s);
            s.depth += is_symbol && strchr("([{", *lexed.start);
            PUSH(f->tokens, t);
        }
    }
}

static bool spread_meaning(const tokens *definition) {
    bool changed = false;
    EACH (t, *definition) {
        changed |= (t->word->says & ~definition->items->word->says) != 0;
        definition->items->word->says |= t->word->says;
    }
    return changed;
}

/* A macro says what its body does. Bodies name other macros, so this repeats. */
static void spread_meanings(outline *o, const kli_strings *defines) {
    LIST(tokens) definitions = {0};
    EACH (define, *defines) {
        size_t known = o->word_count;
        PUSH(definitions, outline_lex(o, *define));
        EACH (t, LAST(definitions))
            t->word->is_in_source =
                t > LAST(definitions).items || (t->word->is_in_source && t->word->index < known);
    }
    EACH (f, o->files)
        EACH (d, (*f)->directives)
            if (kli_equal((*d)->name, "define"))
                PUSH(definitions, (*d)->tokens);
    for (bool changed = true; changed;) {
        changed = false;
        EACH (definition, definitions)
            changed |= spread_meaning(definition);
    }
}

bool is_kernel_pragma(const directive *d) {
    return kli_equal(d->name, "pragma") && d->tokens.count &&
           kli_is_one_of(d->tokens.items[0].word->text, "kernel kernel_launcher kernel_tuner");
}

bool is_launcher_header(const char *header) {
    return kli_ends_with(header, ".kl.h") || kli_starts_with(header, "kl/");
}

const char *included_header(const directive *d) {
    if (!kli_equal(d->name, "include") || !d->tokens.count ||
        d->tokens.items[0].kind != KLI_TOKEN_HEADER)
        return NULL;
    const char *text = d->tokens.items[0].word->text;
    return copy_of(text + 1, strlen(text) - 2);
}

file *outline_file(const outline *o, const char *name) {
    EACH (f, o->files)
        if (kli_equal((*f)->source.name, name))
            return *f;
    return NULL;
}

static bool is_host_call(const char *name) {
    bool is_cuda = kli_starts_with(name, "cuda") && name[4] >= 'A' && name[4] <= 'Z';
    return is_cuda || kli_is_one_of(name, "main exit fopen fprintf rand srand checkCudaErrors");
}

static bool has_stand_in(const char *name) {
    for (const kl_source *shim = kli_shims; shim->name; shim++)
        if (kli_mentions(shim->text, name))
            return true;
    return kli_is_one_of(name, "move forward initializer_list");
}

bool looks_like_host_code(const file *f, size_t first, size_t last) {
    for (const token *t = &f->tokens.items[first]; t < &f->tokens.items[last]; t++) {
        if (token_is(t, "<<<") || token_is(t, "throw") ||
            (token_is(t + 1, "(") && is_host_call(t->word->text)) ||
            (token_is(t, "std") && t + 2 <= &f->tokens.items[last] && token_is(t + 1, "::") &&
             !has_stand_in(t[2].word->text)))
            return true;
    }
    return false;
}

static bool is_host_function(const item *i) {
    EACH (method, i->methods)
        if (is_host_function(*method))
            return true;
    return i->kind == ITEM_FUNCTION && !(i->says & SAYS_DEVICE_SIDE) &&
           ((i->says & SAYS_HOST) || looks_like_host_code(i->file, i->first, i->last));
}

void note_host_code(outline *o) {
    o->has_host_code = false;
    EACH (i, o->items)
        o->has_host_code = o->has_host_code || is_host_function(*i);
}

outline *outline_read(const kli_sources *sources, const kli_strings *defines) {
    outline *o = NEW(outline, 1);
    EACH (source, sources->files) {
        file *f = NEW(file, 1);
        f->source = *source;
        f->index = o->files.count;
        PUSH(o->files, f);
        scan(o, f);
    }
    spread_meanings(o, defines);
    EACH (f, o->files) {
        EACH (d, (*f)->directives) {
            const char *header = included_header(*d);
            file *included = header ? outline_file(o, header) : NULL;
            if (included)
                PUSH(included->included_by, *d);
        }
    }
    EACH (f, o->files)
        split_items(o, *f);
    note_host_code(o);
    EACH (i, o->items) {
        if ((*i)->owner && !(*i)->owner->is_class)
            (*i)->owner = NULL;
        if ((*i)->owner)
            PUSH((*i)->owner->items, *i);
        else
            EACH (name, (*i)->names)
                PUSH((*name)->items, *i);
    }
    return o;
}

bool is_mutable_variable(const item *i) {
    bool is_const = false;
    const token *t = i->file->tokens.items;
    for (size_t at = i->head; at < i->last && !kli_is_one_of(t[at].word->text, "= [ { ,"); at++)
        is_const = !token_is(&t[at], "*") && (is_const || (t[at].word->says & SAYS_CONST));
    return i->kind == ITEM_VARIABLE && !is_const && !(i->says & SAYS_CONSTEXPR);
}

const token *call_around(const item *i, const token *t) {
    const token *first = &i->file->tokens.items[i->first];
    for (int depth = t->depth; t > first && !token_is(t, ";"); t--) {
        if (t->depth >= depth)
            continue;
        depth = t->depth;
        if (token_is(t, "(") && is_name(t - 1))
            return t - 1;
    }
    return NULL;
}

static int compare_with_token(const void *offset, const void *element) {
    const token *t = element;
    return *(const size_t *)offset < t->begin ? -1 : *(const size_t *)offset >= t->end;
}

token *token_at(const file *f, size_t offset) {
    return f->tokens.count ? bsearch(&offset, f->tokens.items, f->tokens.count, sizeof(token),
                                     compare_with_token)
                           : NULL;
}

static int compare_with_item(const void *offset, const void *element) {
    const item *i = *(item *const *)element;
    return *(const size_t *)offset < item_begin(i) ? -1 : *(const size_t *)offset >= item_end(i);
}

item *item_at(const file *f, size_t offset) {
    item **found = f->items.count
                       ? (item **)bsearch(&offset, (void *)f->items.items, f->items.count,
                                          sizeof(item *), compare_with_item)
                       : NULL;
    return found ? *found : NULL;
}

place place_in(const file *f, size_t offset) {
    const char *name = f->source.path ? f->source.path : f->source.name;
    place at = place_at_offset(name, f->source.text, offset);
    at.text = f->source.original;
    return at;
}

item *find_kernel_item(const outline *o, const char *function) {
    const char *colon = strrchr(function, ':');
    const word *name = table_get(&o->words, colon ? colon + 1 : function);
    if (name)
        EACH (i, name->items)
            if (((*i)->says & SAYS_GLOBAL) && (*i)->kind != ITEM_NEVER)
                return *i;
    return NULL;
}
