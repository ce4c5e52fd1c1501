/* The parts of CUDA that no macro can turn into C++: shared variables, launch bounds, inline PTX,
 * and the lockstep that code with `volatile` expects of a warp. */
#include "addons/host/compile.h"
#include "base/lexer.h"

enum {
    DEEPEST = 256,
    POSITIONS_IN_A_TOKEN = 16
};

/* A token of the user's code, and what is written in its place. */
typedef struct piece {
    kli_token token;
    const char *before, *instead, *after;
} piece;

typedef struct rewriter {
    kli_arena *arena;
    KLI_LIST(piece) pieces;
    bool failed;
} rewriter;

static bool is(const rewriter *r, size_t i, const char *text) {
    return i < r->pieces.count && kli_token_is(r->pieces.items[i].token, text);
}

static bool is_kind(const rewriter *r, size_t i, kli_token_kind kind) {
    return i < r->pieces.count && r->pieces.items[i].token.kind == kind;
}

static bool is_any(const rewriter *r, size_t i, const char *words) {
    char word[24];
    if (i >= r->pieces.count || r->pieces.items[i].token.length >= sizeof word)
        return false;
    kli_token token = r->pieces.items[i].token;
    *(char *)mempcpy(word, token.start, token.length) = '\0';
    return kli_is_one_of(word, words);
}

/* The bracket that closes the one at `open`, or else the last token. */
static size_t closing(const rewriter *r, size_t open) {
    size_t depth = 0;
    for (size_t i = open; i < r->pieces.count; i++) {
        depth += is_any(r, i, "( [ {");
        if (is_any(r, i, ") ] }") && --depth == 0)
            return i;
    }
    return r->pieces.count - 1;
}

/* The first of `words` from `i` on that is outside parentheses, or else the last token. */
static size_t next_of(const rewriter *r, size_t i, const char *words) {
    for (; i + 1 < r->pieces.count && !is_any(r, i, words); i++)
        if (is(r, i, "("))
            i = closing(r, i);
    return i < r->pieces.count ? i : r->pieces.count - 1;
}

static void add(rewriter *r, const char **to, const char *text) {
    *to = text ? kli_format(r->arena, "%s%s", *to ? *to : "", text) : NULL;
    r->failed |= !*to;
}

/* Of lanes that are apart, those at the least position run first. This is the token's last. */
static size_t position_of(size_t token) {
    return (token + 1) * POSITIONS_IN_A_TOKEN - 1;
}

static void drop(rewriter *r, size_t first, size_t last) {
    for (size_t i = first; i <= last; i++)
        r->pieces.items[i].instead = "";
}

/* Whether an array of this name is bound already, within the same braces. */
static bool is_bound(const rewriter *r, size_t name) {
    kli_token own = r->pieces.items[name].token;
    for (size_t i = name, depth = 0; i-- > 0 && (depth || !is(r, i, "{"));) {
        const piece *p = &r->pieces.items[i];
        depth += is(r, i, "}");
        depth -= is(r, i, "{");
        if (!depth && p->before && p->token.length == own.length &&
            memcmp(p->token.start, own.start, own.length) == 0)
            return true;
    }
    return false;
}

/* `T a[], b[][4];` becomes references to the block's dynamic shared memory. */
static void bind_dynamic_shared(rewriter *r, size_t from) {
    for (size_t end = from; !is(r, end, ";") && end + 1 < r->pieces.count; from = end + 1) {
        size_t after_name = next_of(r, from, "[ ;");
        end = next_of(r, after_name, ", ;");
        piece *name = &r->pieces.items[after_name - 1];
        if (is_bound(r, after_name - 1))
            add(r, &name->instead, kli_format(r->arena, "__kl_again_%zu", after_name));
        add(r, &name->before, "(&");
        add(r, &name->after, ")");
        add(r, &r->pieces.items[end].before, " = ::__kl::dynamic_shared()");
    }
}

/* A system thread runs one block at a time, so what a block shares is thread-local. */
static void rewrite_shared(rewriter *r, size_t at, size_t alignment) {
    size_t first = at;
    while (first > 0 && !is_any(r, first - 1, "; { }"))
        first--;
    bool is_dynamic = false;
    for (size_t i = first, end = next_of(r, at, "; {"); i < end; i++) {
        if (is(r, i, "alignas"))
            drop(r, i, closing(r, i + 1));
        if (is(r, i, "extern")) {
            r->pieces.items[i].instead = "static";
            is_dynamic = true;
        }
    }
    add(r, &r->pieces.items[at].instead, "thread_local");
    if (is_dynamic)
        bind_dynamic_shared(r, at + 1);
    else
        add(r, &r->pieces.items[at].after,
            kli_format(r->arena, " __attribute__((aligned(%zu)))", alignment));
}

/* The bound moves into the body, as a variable that stays in the binary only if the kernel does. */
static void rewrite_bounds(rewriter *r, size_t at) {
    size_t last = closing(r, at + 1);
    size_t body = next_of(r, last + 1, "{ ;");
    drop(r, at, last);
    if (!is(r, body, "{"))
        return;
    kli_text text = {.arena = r->arena};
    kli_text_add(&text, " static volatile int __kl_max_threads = ::__kl::first_of");
    for (size_t i = at + 1; i <= last; i++) {
        kli_token token = r->pieces.items[i].token;
        bool is_spaced = kli_skip_space(token.start - 1) == token.start;
        kli_text_format(&text, "%s%.*s", is_spaced ? " " : "", (int)token.length, token.start);
    }
    kli_text_add(&text, "; (void)+__kl_max_threads;");
    add(r, &r->pieces.items[body].after, kli_text_string(&text));
}

/* PTX is an error only if the kernel reaches it. An empty statement just restrains the compiler. */
static void rewrite_asm(rewriter *r, size_t at) {
    size_t open = next_of(r, at, "(");
    bool is_empty = is(r, open + 1, "\"\"") && !is_kind(r, open + 2, KLI_TOKEN_QUOTED);
    drop(r, at, closing(r, open));
    r->pieces.items[at].instead =
        is_empty ? "__asm__ __volatile__(\"\" ::: \"memory\")" : "::__kl::inline_ptx()";
}

static void rewrite_keywords(rewriter *r, size_t shared_alignment) {
    for (size_t i = 0; i < r->pieces.count; i++) {
        if (!is_kind(r, i, KLI_TOKEN_NAME) || r->pieces.items[i].instead)
            continue;
        if (is(r, i, "__shared__"))
            rewrite_shared(r, i, shared_alignment);
        else if (is(r, i, "__launch_bounds__") && is(r, i + 1, "("))
            rewrite_bounds(r, i);
        else if (is_any(r, i, "asm __asm __asm__"))
            rewrite_asm(r, i);
        else if (is_any(r, i, "__activemask coalesced_threads") && is(r, i + 1, "(") &&
                 is(r, i + 2, ")"))
            add(r, &r->pieces.items[i + 1].after, kli_format(r->arena, "%zu", position_of(i)));
    }
}

/* Whether a statement may follow each `;` within the brace at `open`: not among members, and not
 * in an expression. `head` is where the statement or declaration that it belongs to begins. */
static bool opens_statements(const rewriter *r, size_t head, size_t open) {
    if (is(r, open - 1, "(") || is_kind(r, open - 1, KLI_TOKEN_QUOTED))
        return false;
    bool has_members = false;
    for (size_t i = head; i < open; i++) {
        has_members |= is_any(r, i, "namespace struct class union enum");
        if (!is(r, i, "("))
            continue;
        has_members &= is_any(r, i - 1, "alignas __attribute__ alignof sizeof decltype < ,");
        i = closing(r, i);
    }
    return !has_members;
}

/* The last token of the statement that begins at `i`. */
static size_t statement_end(const rewriter *r, size_t i) {
    while (is_any(r, i, "if for while switch do")) {
        size_t body = is(r, i, "do") ? i + 1 : closing(r, next_of(r, i, "(")) + 1;
        if (!is_any(r, i, "if do")) {
            i = body;
            continue;
        }
        size_t end = statement_end(r, body);
        if (!is(r, end + 1, is(r, i, "if") ? "else" : "while"))
            return end;
        i = end + 1 + is(r, i, "if");
    }
    if (is(r, i, "{"))
        return closing(r, i);
    while (is(r, i = next_of(r, i, "; {"), "{") && i + 1 < r->pieces.count)
        i = closing(r, i);
    return i;
}

static void add_step(rewriter *r, const char **to, const char *before, size_t position,
                     const char *after) {
    add(r, to, kli_format(r->arena, "%s::__kl::step(%zu)%s", before, position, after));
}

static bool is_assignment(const rewriter *r, size_t equals) {
    bool is_comparison = is(r, equals + 1, "=") || is(r, equals - 1, "!") ||
                         (is_any(r, equals - 1, "< >") && !is_any(r, equals - 2, "< >"));
    return is(r, equals, "=") && !is_comparison;
}

/* `*p += x` and `p->m = x` have no subscript to meet at. The statement begins at `first`. */
static void meet_before_store(rewriter *r, size_t first, size_t head) {
    if (!is(r, first, "*") && !is(r, first + 1, "->"))
        return;
    size_t equals = next_of(r, first, "= ; , ? [ { }");
    if (!is_assignment(r, equals))
        return;
    size_t last = equals - 1;
    if (is_any(r, last, "< >"))
        last -= 2;
    else if (is_any(r, last, "+ - * / % & | ^") && !is_any(r, last - 1, "+ -"))
        last--;
    add_step(r, &r->pieces.items[first].before, "(", position_of(head), ", ");
    add(r, &r->pieces.items[last].after, ")");
}

/* A round of a loop ends after all of its body, so that no lane gets a round ahead. Of loops that
 * end at one token, the inner comes first. */
static void meet_each_round(rewriter *r, size_t keyword, size_t end) {
    size_t position = position_of(end) - (POSITIONS_IN_A_TOKEN - 1);
    for (size_t i = keyword + 1; i < end && position + 1 < position_of(end); i++)
        position += is_any(r, i, "for while");
    size_t close = closing(r, keyword + 1);
    const char **first = &r->pieces.items[keyword + 1].after;
    const char **last = &r->pieces.items[close].before;
    if (is(r, keyword, "for")) {
        size_t condition = next_of(r, keyword + 2, "; )");
        if (is(r, condition, ";") && is(r, next_of(r, condition + 1, "; )"), ";"))
            add_step(r, last, is(r, close - 1, ";") ? "" : ", ", position, "");
    } else if (is(r, close + 1, ";")) {
        add_step(r, first, "", position, ", ");
    } else {
        /* The condition may be a declaration. */
        r->pieces.items[keyword].instead = "for";
        add_step(r, first, "", position, "; ");
        add_step(r, last, "; ", position, "");
    }
}

static void meet_after(rewriter *r, size_t end) {
    if (!is_any(r, end + 1, "else while"))
        add_step(r, &r->pieces.items[end].after, " ", position_of(end), ";");
}

/* The lanes of a warp meet before each subscript, store and return, and after each statement and
 * round of a loop. An assignment's right side comes first, so all lanes read before any writes. */
static void keep_in_step(rewriter *r, size_t i, size_t head, bool in_parentheses) {
    bool follows_value = is_any(r, i - 1, ") ]") || (is_kind(r, i - 1, KLI_TOKEN_NAME) &&
                                                     !is_any(r, i - 1, "auto const return else"));
    if (is(r, i, "[") && follows_value && !is_any(r, i + 1, "[ ]")) {
        add_step(r, &r->pieces.items[i].after, "(", position_of(head), ", ");
        add(r, &r->pieces.items[closing(r, i)].before, ")");
    } else if (is_any(r, i, "if for while switch")) {
        size_t end = statement_end(r, i);
        if (is_any(r, i, "for while") && is(r, i + 1, "("))
            meet_each_round(r, i, end);
        if (i == head && is(r, end, "}"))
            meet_after(r, end);
        meet_before_store(r, closing(r, next_of(r, i, "(")) + 1, head);
    } else if (is(r, i, "return")) {
        add_step(r, &r->pieces.items[i].before, "if (", position_of(i), ", false) {} else ");
    } else if (is(r, i, ";") && !in_parentheses) {
        meet_after(r, i);
    } else if (i == head || is_any(r, i - 1, "else do")) {
        meet_before_store(r, i, head);
    }
}

/* Whether the statement at `head` says `volatile` before its first `;` or brace. */
static bool begins_with_volatile(const rewriter *r, size_t head) {
    for (size_t i = head, end = next_of(r, head, "; { }"); i < end; i++)
        if (is(r, i, "volatile") && !r->pieces.items[i].instead)
            return true;
    return false;
}

/* Lockstep lasts from a `volatile` to the end of the braces that it is declared in or for.
 * Takes the tokens from `first` up to `end`, which are between one pair of braces, and says
 * whether it lasts to their end. */
static bool rewrite_scope(rewriter *r, size_t first, size_t end, bool has_statements, bool in_step,
                          size_t depth) {
    size_t head = first;
    size_t parentheses = 0;
    bool has_volatile_parameter = false;
    for (size_t i = first; i < end; i++) {
        in_step = in_step || (i == head && has_statements && begins_with_volatile(r, head));
        if (r->pieces.items[i].instead)
            continue;
        if (is(r, i, "volatile") && !has_statements && (parentheses || is(r, i - 1, ")")))
            has_volatile_parameter = true;
        else if (is(r, i, "volatile"))
            in_step = true;
        parentheses += is(r, i, "(");
        parentheses -= parentheses && is(r, i, ")");
        if (in_step && has_statements)
            keep_in_step(r, i, head, parentheses > 0);
        if (is(r, i, "{") && depth < DEEPEST) {
            size_t close = closing(r, i);
            bool opens = opens_statements(r, head, i);
            bool lasts =
                rewrite_scope(r, i + 1, close, opens, in_step || has_volatile_parameter, depth + 1);
            /* A volatile member is used outside its struct or namespace. */
            in_step |= lasts && !opens;
            i = close;
        }
        if (!parentheses && is_any(r, i, "; }")) {
            head = i + 1;
            has_volatile_parameter = false;
        }
    }
    return in_step;
}

/* A line marker is `# 12 "file" flags`, where the flag 3 means a system header. */
static bool marks_library(const char *marker, const char *library) {
    const char *name = marker + strcspn(marker, "\"\n") + 1;
    const char *end = name + strcspn(name, "\n");
    const char *flags = memrchr(name, '"', (size_t)(end - name));
    return kli_starts_with(name, library) ||
           (*name == '/' && flags && memchr(flags, '3', (size_t)(end - flags)));
}

static kl_status read_pieces(rewriter *r, const char *text, const char *library,
                             bool *has_volatile) {
    kli_lexer lexer = {.at = text};
    bool in_library = false;
    for (kli_token token; (token = kli_lex(&lexer)).kind != KLI_TOKEN_END;) {
        if (lexer.directive_tokens == 2 && token.kind == KLI_TOKEN_NUMBER)
            in_library = marks_library(token.start, library);
        if (in_library || lexer.directive_tokens || token.kind == KLI_TOKEN_END_OF_LINE)
            continue;
        if (kli_token_is(token, "<<<"))
            return KLI_FAIL(KL_ERROR_COMPILE,
                            "a launch from a kernel, with <<<, is not supported on the host");
        *has_volatile |= kli_token_is(token, "volatile");
        KLI_NEED(KLI_PUSH(r->arena, r->pieces, (piece){.token = token}));
    }
    return KL_OK;
}

kl_status kli_host_rewrite(kli_arena *arena, const char *text, const char *library,
                           size_t shared_alignment, kli_text *rewritten) {
    rewriter r = {.arena = arena};
    bool has_volatile = false;
    KLI_TRY(read_pieces(&r, text, library, &has_volatile));
    rewrite_keywords(&r, shared_alignment);
    if (has_volatile)
        rewrite_scope(&r, 0, r.pieces.count, false, false, 0);
    KLI_EACH (p, r.pieces) {
        if (!p->before && !p->instead && !p->after)
            continue;
        kli_text_append(rewritten, text, (size_t)(p->token.start - text));
        kli_text_add(rewritten, p->before ? p->before : "");
        if (p->instead)
            kli_text_add(rewritten, p->instead);
        else
            kli_text_append(rewritten, p->token.start, p->token.length);
        kli_text_add(rewritten, p->after ? p->after : "");
        text = p->token.start + p->token.length;
    }
    kli_text_add(rewritten, text);
    KLI_NEED(!r.failed && !rewritten->failed);
    /* Clang refuses much that NVRTC takes here, such as a macro. A pragma "Unroll" is ignored. */
    for (char *at = rewritten->bytes; (at = strstr(at, "\n#pragma unroll"));)
        *(at = strchr(at, 'u')) = 'U';
    return KL_OK;
}
