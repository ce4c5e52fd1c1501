#include "addons/auto/code/ptx.h"

#include <stdlib.h>

#include "base/hash.h"

enum {
    BUCKETS = 1 << 14
};

typedef struct reader {
    kli_arena *arena;
    const char *ptx;
    kli_ptx_name **buckets;
    kli_strings functions; /* their bodies; the first is the entry's */
    size_t current;
    kli_strings registers; /* of the current one: "%r" for %r<9>, or a whole name */
    kli_instructions *all;
} reader;

static const char *skip_blank(const char *at) {
    for (;;) {
        at = kli_skip_space(at);
        if (kli_starts_with(at, "//"))
            at += strcspn(at, "\n");
        else if (kli_starts_with(at, "/*") && strstr(at + 2, "*/"))
            at = strstr(at + 2, "*/") + 2;
        else
            return at;
    }
}

static size_t word_length(const char *at) {
    size_t length = 0;
    while (kli_is_name_part(at[length]) || (at[length] && strchr("%$.", at[length])) ||
           kli_starts_with(at + length, "::"))
        length += at[length] == ':' ? 2 : 1;
    return length;
}

/* After the opening brace of the function of that name; NULL if it is only declared. */
static const char *find_body(const char *ptx, const char *keyword, const char *name) {
    for (const char *at = ptx; (at = strstr(at, keyword));) {
        at = skip_blank(at + strlen(keyword));
        while (*at == '(' || kli_starts_with(at, ".attribute"))
            at = skip_blank(at + strcspn(at, ")") + (strchr(at, ')') != NULL));
        const char *end = at + strcspn(at, "{;");
        if (*end == '{' && word_length(at) == strlen(name) && kli_starts_with(at, name))
            return end + 1;
    }
    return NULL;
}

static bool is_declared(const reader *r, const char *name) {
    KLI_EACH (stem, r->registers) {
        const char *rest = kli_starts_with(name, *stem) ? name + strlen(*stem) : NULL;
        if (rest && !rest[strspn(rest, "0123456789")])
            return true;
    }
    return false;
}

/* Each function has names of its own. "%v.x" is %v. */
static kl_status find_name(reader *r, const char *at, kli_ptx_name **name) {
    size_t length = strcspn(at, ".") < word_length(at) ? strcspn(at, ".") : word_length(at);
    kli_hash hash = {0};
    kli_hash_add(&hash, at, length);
    kli_ptx_name **link = &r->buckets[hash.low % BUCKETS];
    while (*link && (strlen((*link)->text) != length || strncmp((*link)->text, at, length) != 0))
        link = &(*link)->next;
    if (!*link) {
        KLI_NEED((*link = KLI_NEW(r->arena, kli_ptx_name, 1)) &&
                 ((*link)->text = kli_strndup(r->arena, at, length)));
        (*link)->is_register = is_declared(r, (*link)->text);
    }
    *name = *link;
    return KL_OK;
}

static bool is_name(const char *at) {
    return kli_is_name_start(*at) || *at == '%' || *at == '$';
}

static kl_status read_registers(reader *r, const char *at) {
    for (; *(at = skip_blank(at)) && *at != ';'; at += word_length(at) ? word_length(at) : 1) {
        const char *name = is_name(at) ? kli_strndup(r->arena, at, word_length(at)) : "";
        KLI_NEED(name && (!*name || KLI_PUSH(r->arena, r->registers, name)));
    }
    return KL_OK;
}

static kl_status follow_call(reader *r, kli_instruction *call, const kli_ptx_name *callee) {
    const char *body = find_body(r->ptx, ".func", callee->text);
    call->unknown_callee = body ? NULL : callee->is_register ? "a function pointer" : callee->text;
    KLI_EACH (known, r->functions)
        if (*known == body)
            return KL_OK;
    KLI_NEED(!body || KLI_PUSH(r->arena, r->functions, body));
    return KL_OK;
}

/* Results come before the first comma that is outside brackets. */
static kl_status read_operands(reader *r, const char *at, kli_instruction *own) {
    bool is_call = kli_equal(own->stem, "call");
    bool is_result = !is_call && !kli_is_one_of(own->stem, "bra brx bar barrier nanosleep");
    bool is_address = false;
    for (int depth = 0; *(at = skip_blank(at)) && *at != ';';
         at += word_length(at) ? word_length(at) : 1) {
        depth += (strchr("{([", *at) != NULL) - (strchr("})]", *at) != NULL);
        is_address = *at == '[' || (is_address && *at != ']');
        is_result &= *at != ',' || depth;
        if (is_address && *at == '+')
            own->offset = strtol(at + 1, NULL, 0);
        if (!is_name(at))
            continue;
        kli_ptx_name *name;
        KLI_TRY(find_name(r, at, &name));
        if (is_call && !depth)
            return follow_call(r, own, name);
        own->address = is_address ? name : own->address;
        kli_ptx_names *list = is_result && !is_address ? &own->results : &own->operands;
        name->writes += list == &own->results;
        name->is_read |= list == &own->operands;
        KLI_NEED(KLI_PUSH(r->arena, *list, name));
    }
    return KL_OK;
}

static kl_status read_instruction(reader *r, const char *at, kli_ptx_name *guard) {
    size_t length = word_length(at);
    kli_instruction own = {.code = kli_strndup(r->arena, at, length), .is_in_entry = !r->current};
    KLI_NEED(own.code && (own.stem = kli_strndup(r->arena, at, strcspn(own.code, "."))));
    KLI_TRY(read_operands(r, at + length, &own));
    KLI_NEED((!guard || KLI_PUSH(r->arena, own.operands, guard)) &&
             KLI_PUSH(r->arena, *r->all, own));
    return KL_OK;
}

static kl_status read_body(reader *r, const char *at) {
    kli_ptx_name *guard = NULL;
    for (int depth = 1; depth && *(at = skip_blank(at));) {
        size_t length = word_length(at);
        if (*at == '@') {
            at += strspn(at, "@! ");
            KLI_TRY(find_name(r, at, &guard));
            guard->is_read = true;
            at += word_length(at);
        } else if (!length || *skip_blank(at + length) == ':') {
            depth += (*at == '{') - (*at == '}');
            at += length ? length : 1;
        } else if (kli_starts_with(at, ".loc") && length == strlen(".loc")) {
            at += strcspn(at, "\n");
        } else {
            KLI_TRY(kli_starts_with(at, ".reg") ? read_registers(r, at) : KL_OK);
            KLI_TRY(*at != '.' ? read_instruction(r, at, guard) : KL_OK);
            guard = NULL;
            at += strcspn(at, ";");
        }
    }
    return KL_OK;
}

kl_status kli_ptx_instructions(kli_arena *arena, const char *ptx, const char *entry,
                               kli_instructions *all) {
    reader r = {arena, ptx, KLI_NEW(arena, kli_ptx_name *, BUCKETS), .all = all};
    const char *body = find_body(ptx, ".entry", entry);
    if (!body)
        return KLI_FAIL(KL_ERROR_COMPILE, "the PTX lacks '%s'", entry);
    KLI_NEED(r.buckets && KLI_PUSH(arena, r.functions, body));
    for (; r.current < r.functions.count; r.current++) {
        memset((void *)r.buckets, 0, BUCKETS * sizeof *r.buckets);
        r.registers = (kli_strings){0};
        KLI_TRY(read_body(&r, r.functions.items[r.current]));
    }
    return KL_OK;
}

bool kli_instruction_has(const kli_instruction *instruction, const char *words) {
    for (const char *at = instruction->code; *at; at += strspn(at, ".:")) {
        char part[32] = "";
        size_t length = strcspn(at, ".:");
        strncat(part, at, length < sizeof part ? length : 0);
        if (*part && kli_is_one_of(part, words))
            return true;
        at += length;
    }
    return false;
}
