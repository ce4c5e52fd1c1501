#include "klgen/clang/views.h"

#include <stdlib.h>

#include "klgen/slice/prune.h"
#include "klgen/toolkit.h"
#include "template.h"

static void add_file(parse_input *input, const char *name, const char *text) {
    PUSH(input->files, (struct CXUnsavedFile){name, text, strlen(text)});
}

/* For the user's code, libclang must seem to be nvcc's GCC. To an #if that is being compared, it
 * must also seem to be NVRTC: who tests for that means the difference. */
static void disguise(char *text, const tokens *all, view how) {
    EACH (t, *all) {
        const char *name = t->word->text;
        if (text[t->begin] == '_' &&
            (kli_starts_with(name, "__clang") ||
             kli_is_one_of(name, "__llvm__ __GNUC__ __GNUG__") ||
             (how == VIEW_NVCC_MACROS && kli_equal(name, "__CUDACC_RTC__"))))
            text[t->begin + 2] = 'K';
    }
}

/* nvcc preprocesses twice, so a macro may expand to a #pragma. */
static void remove_pragma_macro(char *text, const directive *d) {
    const token *t = d->tokens.items;
    for (size_t i = 1; kli_equal(d->name, "define") && i + 1 < d->tokens.count; i++)
        if (token_is(&t[i], "#") && token_is(&t[i + 1], "pragma"))
            for (; i < d->tokens.count; i++)
                memset(text + t[i].begin, ' ', t[i].end - t[i].begin);
}

/* The assertion depends on the instance, so it fails once for each, and a note names it. */
static const char *with_failing_kernels(const file *f, const char *text) {
    kli_text out = TEXT;
    size_t copied = 0;
    EACH (i, f->items) {
        if (!((*i)->says & SAYS_GLOBAL) || (*i)->kind != ITEM_FUNCTION || !(*i)->body ||
            (*i)->head == (*i)->first)
            continue;
        size_t open = f->tokens.items[(*i)->body].end;
        kli_text_append(&out, text + copied, open - copied);
        kli_text_format(&out, "static_assert(!sizeof(__func__), \"" INSTANCE_MARK "%zu\");",
                        (*i)->index);
        copied = open;
    }
    kli_text_add(&out, text + copied);
    return string_of(&out);
}

static const char *text_of(const parse_request *request, const file *f) {
    view how = request->view;
    kept_code code = how == VIEW_SIGNATURES                                ? KEEP_REACHED
                     : how == VIEW_NVRTC_MACROS || how == VIEW_NVCC_MACROS ? KEEP_NO_CODE
                                                                           : KEEP_ALL;
    char *text = pruned_text(f, how < VIEW_WHOLE ? request->reach : NULL, code);
    EACH (d, f->directives) {
        remove_pragma_macro(text, *d);
        if (how >= VIEW_WHOLE)
            disguise(text, &(*d)->tokens, how);
    }
    return how == VIEW_INSTANCES ? with_failing_kernels(f, text) : text;
}

static const char *prelude_for(const parse_request *request) {
    char *suffix;
    const char *number = FORMAT("%ld", strtol(request->architecture, &suffix, 10));
    const char *features = *suffix == 'a' ? FORMAT("#define __CUDA_ARCH_FEAT_SM%s_ALL 1\n"
                                                   "#define __CUDA_ARCH_SPECIFIC__ %s0\n",
                                                   number, number)
                                          : "";
    const char *macros = FILL("cuda_macros.h", {"architecture", number}, {"features", features},
                              {"major", FORMAT("%d", toolkit_version() / 1000)},
                              {"minor", FORMAT("%d", toolkit_version() % 1000 / 10)});
    return FILL(request->view >= VIEW_WHOLE          ? "whole_prelude.h"
                : request->view == VIEW_NVRTC_MACROS ? "nvrtc_macros.h"
                                                     : "signature_prelude.h",
                {"macros", macros}, {"annotations", FILL("annotations.h", {"", ""})},
                {"version", FORMAT("%d", toolkit_version())});
}

static const char *program_for(const parse_request *request) {
    kli_text text = TEXT;
    bool is_of_macros = request->view == VIEW_NVRTC_MACROS || request->view == VIEW_NVCC_MACROS;
    kli_text_add(&text, "#include <kl_view.h>\n");
    if (request->view == VIEW_NVCC_MACROS)
        kli_text_add(&text, "#define __KUDACC_RTC__ 1\n");
    /* Outside its CUDA mode, Clang takes no attribute where a lambda has these. */
    if (request->view == VIEW_INSTANCES || request->reads_bodies)
        kli_text_add(&text, "#undef __device__\n#define __device__\n");
#ifdef __aarch64__
    kli_text_add(&text, "#define __KL_ARM 1\n");
#endif
    if (request->view != VIEW_NVRTC_MACROS)
        kli_text_add(&text, "#include <kl_prelude.h>\n");
    EACH (option, *request->options)
        if (kli_starts_with(*option, "-U"))
            kli_text_format(&text, "#undef %s\n", *option + 2);
    kli_text_add(&text, "#include <kl_prelude.h>\n");
    bool is_as_written = request->view >= VIEW_WHOLE &&
                         (request->view != VIEW_WHOLE || request->reach->o->has_host_code);
    kli_strings implied = is_as_written ? (kli_strings){0} : implied_headers(request->reach);
    EACH (header, implied)
        kli_text_format(&text, "#include %s\n", *header);
    if (request->has_helpers && !is_of_macros)
        kli_text_add(&text, FILL("questions.h", {"", ""}));
    kli_text_add(&text, request->program);
    /* A body that is skipped is only preprocessed. */
    return is_of_macros ? FORMAT("void kl_skipped() {\n%s}\n", string_of(&text))
                        : FORMAT("%s#include \"" QUESTIONS "\"\n", string_of(&text));
}

static kli_strings options_for(const parse_request *request) {
    kli_strings options = {0};
    require((place){0},
            kli_split(&heap,
                      "-xc++ -std=c++17 -ferror-limit=0 -fno-access-control "
                      "-fno-spell-checking -Wno-everything -I" FOLDER " -isystem" FOLDER "shims",
                      " ", &options));
    if (request->view < VIEW_WHOLE) {
        PUSH(options, "-nostdinc");
        PUSH(options, "-nostdinc++");
    }
    if (request->view == VIEW_NVRTC_MACROS)
        PUSH(options, "-undef");
    EACH (option, *request->options)
        if (strstr(*option, "-std=c++"))
            PUSH(options, FORMAT("-std%s", strchr(*option, '=')));
    EACH (folder, the_toolkit()->includes)
        PUSH(options, FORMAT("-isystem%s", *folder));
    return options;
}

parse_input input_for(const parse_request *request) {
    parse_input input = {.options = options_for(request), .flags = CXTranslationUnit_KeepGoing};
    if (request->view != VIEW_SURVEY && request->view != VIEW_INSTANCES && !request->reads_bodies)
        input.flags |=
            CXTranslationUnit_SkipFunctionBodies | CXTranslationUnit_DetailedPreprocessingRecord;
    kli_text questions = TEXT;
    for (size_t i = 0; i < request->questions.count; i++)
        kli_text_format(&questions, "%s\n",
                        replaced(replaced(request->questions.items[i], "\n", " "), "@",
                                 FORMAT(PROBE "%zu", i)));
    add_file(&input, PROGRAM, program_for(request));
    add_file(&input, QUESTIONS, string_of(&questions));
    add_file(&input, FOLDER "shims/kl_view.h", prelude_for(request));
    for (const kl_source *shim = kli_shims; shim->name; shim++)
        if (request->view < VIEW_WHOLE || kli_starts_with(shim->name, "kl_"))
            add_file(&input, FORMAT(FOLDER "shims/%s", shim->name), shim->text);
    EACH (f, request->reach->o->files)
        add_file(&input, FORMAT(FOLDER "%s", (*f)->source.name), text_of(request, *f));
    return input;
}
