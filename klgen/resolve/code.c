#include "klgen/resolve/code.h"

#include "addons/nvcc/nvcc.h"
#include "compile/fingerprint.h"
#include "klgen/clang/conditions.h"
#include "klgen/clang/kernels.h"
#include "klgen/resolve/automatic.h"
#include "klgen/spec/build.h"

static bool is_library_macro(const char *name) {
    return name[0] == '_' || kli_starts_with(name, "CU") || kli_starts_with(name, "CCCL") ||
           kli_starts_with(name, "LIBCUDACXX") || kli_starts_with(name, "THRUST") ||
           kli_equal(name, "NDEBUG");
}

/* Libraries must not be included before the macros that they read. */
static bool has_library_macro(const kli_model *model) {
    EACH (macro, model->macros)
        if (is_library_macro(macro->name))
            return true;
    return false;
}

static void add_library_headers(kernel *k) {
    const reach *code = k->reach;
    kli_strings headers = implied_headers(code);
    if (reach_marks(code, "assert"))
        EACH (define, k->code.defines)
            if (kli_starts_with(*define, "NDEBUG"))
                PUSH(headers, "<assert.h>");
    kli_strings leading = k->own_headers.count || has_library_macro(&k->model)
                              ? (kli_strings){0}
                              : leading_headers(code);
    EACH (header, leading)
        if (!kli_strings_have(&headers, *header))
            PUSH(headers, *header);
    EACH (header, k->own_headers)
        PUSH(headers, *header);
    k->code.headers = headers;
}

static bool mentions_launchers(const item *i, size_t first) {
    for (size_t at = first; at <= i->last; at++) {
        const word *w = i->file->tokens.items[at].word;
        if (strncasecmp(w->text, "kl_", 3) == 0 && !w->items.count && !w->macros.count)
            return true;
    }
    return false;
}

/* The generated header does not exist yet. In device code a throw is an error, never a result. */
static void remove_launcher_calls(const outline *o, const item *i, edits *changes) {
    const token *t = i->file->tokens.items;
    bool is_in_body = is_host_definition(o, i);
    for (size_t at = i->first; is_in_body && at < i->body; at++)
        is_in_body = strncasecmp(t[at].word->text, "kl_", 3) != 0;
    if (is_in_body && mentions_launchers(i, i->body))
        PUSH(*changes, (edit){i->file, t[i->body].begin, item_end(i), "{ throw; }"});
    else if (!(i->says & SAYS_DEVICE_SIDE) && !i->methods.count && mentions_launchers(i, i->first))
        PUSH(*changes, (edit){i->file, item_begin(i), item_end(i), ""});
    EACH (method, i->methods)
        remove_launcher_calls(o, *method, changes);
}

/* Kernels with the same edits get the very same text, which one run of nvcc compiles. */
static const kl_source *text_for_nvcc(const kernel *k, const edits *own) {
    static table known;
    const outline *o = k->unit->outline;
    edits changes = {0};
    kli_text key = TEXT;
    kli_text_format(&key, "%p", (const void *)o);
    EACH (change, *own) {
        PUSH(changes, *change);
        kli_text_format(&key, " %zu:%zu", change->file->index, change->begin);
    }
    const kl_source **sources = (const kl_source **)table_at(&known, string_of(&key), key.length);
    if (*sources)
        return *sources;
    bool calls_launchers = false;
    EACH (f, o->files) {
        EACH (d, (*f)->directives) {
            const char *header = included_header(*d);
            bool is_ours = header && is_launcher_header(header);
            calls_launchers |= is_ours;
            if (is_ours || is_kernel_pragma(*d))
                PUSH(changes, (edit){*f, (*d)->begin, (*d)->end, ""});
        }
    }
    EACH (i, o->items)
        if (calls_launchers)
            remove_launcher_calls(o, *i, &changes);
    return *sources = edited_sources(o, &changes);
}

/* Each file has two texts: the one as written, and for the CPU location the part that is reached.
 */
static const kl_source *both_texts(const kernel *k, const kl_source *reached,
                                   const kl_source *as_written) {
    size_t count = k->unit->outline->files.count;
    kl_source *both = NEW(kl_source, 2 * count + 1);
    kli_strings implied = implied_headers(k->reach);
    kli_text start = TEXT;
    if (k->host_refusal)
        kli_text_format(&start, "#error a kernel that depends on %s is not supported on the host\n",
                        k->host_refusal);
    EACH (header, implied)
        kli_text_format(&start, "#include %s\n", *header);
    for (size_t i = 0; i < count; i++) {
        const char *label = kli_source_label(reached[i].name);
        const char *whole = FORMAT(KLI_EMBEDDED "%s.%zu.nvcc", as_identifier(label), i);
        both[i] =
            (kl_source){reached[i].name,
                        FORMAT("#ifdef __KLGEN_NVCC__\n#include <%s>\n#else\n%s#line 1\n%s#endif\n",
                               whole, i ? "" : string_of(&start), reached[i].text)};
        both[count + i] =
            (kl_source){whole, FORMAT("#line 1 \"%s\"\n%s", label, as_written[i].text)};
    }
    return both;
}

/* For a fingerprint: host functions and other kernels cannot change a kernel's results. */
static const kl_source *all_that_may_matter(const kernel *k) {
    reach all = *k->reach;
    all.kept_items = NEW(bool, all.o->item_count);
    EACH (i, all.o->items)
        all.kept_items[(*i)->index] =
            k->reach->kept_items[(*i)->index] ||
            !(is_host_definition(all.o, *i) || ((*i)->says & SAYS_GLOBAL));
    return pruned_sources(&all);
}

/* A build's macros are mostly for the host, and such as a version number must not outdate wisdom.
 * The toolkit's headers and pasted names may use one that no token spells. */
static kli_strings defines_in_use(const kernel *k, bool is_for_compiler) {
    kli_strings used = {0};
    EACH (define, k->all_defines) {
        const char *name = copy_of(*define, strcspn(*define, "=("));
        bool is_named = k->compiler == WITH_NVCC ? source_mentions(k->unit->outline, name)
                                                 : reach_marks(k->reach, name) != 0;
        bool may_be_unnamed =
            k->compiler == WITH_NVCC || k->reach->keeps_all_helpers || is_library_macro(name);
        if (is_named || (is_for_compiler && may_be_unnamed) ||
            !kli_strings_have(&k->unit->settings->inherited, FORMAT("-D%s", *define)))
            PUSH(used, *define);
    }
    return used;
}

static const kl_source *wrapped_sources(const kernel *k) {
    edits all = k->sharing;
    all.capacity = 0;
    EACH (change, k->wrapping)
        PUSH(all, *change);
    const kl_source *reached = compact_sources(k->reach, &all);
    return k->compiler == WITH_NVCC ? both_texts(k, reached, text_for_nvcc(k, &all)) : reached;
}

static void write_code(kernel *k) {
    k->code.defines = defines_in_use(k, true);
    const kl_source *hashed = compact_sources(k->reach, &(edits){0});
    k->code.sources = k->sharing.count ? compact_sources(k->reach, &k->sharing) : hashed;
    char hash[KLI_HASH_TEXT_SIZE];
    kli_hash_print(kli_sources_code_hash(hashed, false), hash);
    k->source_hash = FORMAT("%s", hash);
    k->code.headers = k->own_headers;
    if (k->compiler == WITH_NVCC) {
        k->as_written = text_for_nvcc(k, &k->sharing);
        k->code.sources = both_texts(k, k->code.sources, k->as_written);
        hashed = all_that_may_matter(k);
        PUSH(k->code.options, KLI_NVCC_OPTION);
    } else {
        add_library_headers(k);
    }
    kli_strings headers = {0};
    if (k->sharing.count)
        PUSH(headers, "<kl_shared.h>");
    EACH (header, k->code.headers)
        PUSH(headers, *header);
    kli_strings options = {0};
    EACH (option, k->code.options)
        PUSH(options, *option);
    EACH (define, k->code.defines)
        PUSH(options, FORMAT("-D%s", *define));
    k->spec.options = options.items;
    k->spec.headers = (k->code.headers = headers).items;
    k->spec.sources = k->code.sources;
    k->spec.wrapper = wrapper_entries(
        k, k->code.sources, k->automatic && !k->wrapper_refusal ? wrapped_sources(k) : NULL);
    build_model(k, NULL, &k->model);
    kli_code code = k->code;
    code.sources = hashed;
    code.defines = defines_in_use(k, false);
    kli_print_fingerprint(&k->model, &code, hash);
    k->fingerprint = FORMAT("%s", hash);
}

static void need_nvcc(const kernel *k, place at, const char *reason) {
    const char *path;
    if (kli_nvcc_find(&heap, &path, &(kli_hash){0}) != KL_OK)
        FATAL(at, "'%s' needs nvcc, since %s; but %s", k->spec.function, reason, kl_last_error());
}

void hand_to_nvcc(kernel *k, place at, const char *reason) {
    need_nvcc(k, at, reason);
    k->compiler = WITH_NVCC;
    k->why_nvcc = reason;
    k->why_nvcc_at = at;
    write_code(k);
}

static disagreement find_disagreement(const kernel *k) {
    kli_strings varying = {0};
    EACH (macro, k->model.macros)
        if (macro->value->reads)
            PUSH(varying, macro->name);
    parse_request request = request_for(k->unit, k->reach, k->default_program, &k->code);
    return disagreement_of_nvrtc(&request, &varying);
}

void settle_code(kernel *k) {
    k->own_headers = k->code.headers;
    k->all_defines = k->code.defines;
    disagreement found = find_disagreement(k);
    k->host_refusal = found.is_from_header ? found.macro : NULL;
    const char *reason =
        found.macro
            ? FORMAT("this #if tests '%s', which differs between NVRTC and nvcc", found.macro)
            : NULL;
    if (reason && k->compiler == EITHER_COMPILER) {
        hand_to_nvcc(k, found.at, reason);
        return;
    }
    if (k->compiler == WITH_NVCC)
        need_nvcc(k, k->at, "its spec says so");
    else if (reason)
        report(found.at, "warning", "'%s' may differ from nvcc's build: %s", k->name, reason);
    write_code(k);
}
