#include "compile/program.h"

#ifdef __aarch64__
#define PROCESSOR "#define __KL_ARM 1\n"
#else
#define PROCESSOR ""
#endif

#define RENAMED "pow" /* a macro of kl_overloads.h, which the user's own may replace */

/* The comment keeps a value that ends in a backslash from taking the next line. */
static void end_macro(kli_text *text) {
    kli_text_add(text, text->length && text->bytes[text->length - 1] == '\\' ? "/**/\n" : "\n");
}

/* Macros are lines of the source: as options, -DT= or -Dsize= would break NVRTC's own header.
 * Library headers come before the spec's macros for the same reason. */
static kl_status write_text(const kli_model *model, const kli_code *code, const kli_env *env,
                            kli_program *program, kli_text *text) {
    kli_text_add(text, PROCESSOR "#line 1 \"" KLI_PROGRAM_NAME "\"\n#include <kl_prelude.h>\n");
    KLI_EACH (define, code->defines) {
        size_t length = strcspn(*define, "=");
        const char *name = kli_strndup(text->arena, *define, strcspn(*define, "=("));
        KLI_NEED(name);
        if (kli_strings_have(&program->macros, name) || kli_equal(name, RENAMED))
            kli_text_format(text, "#undef %s\n", name);
        KLI_NEED(KLI_PUSH(text->arena, program->macros, name));
        kli_text_format(text, "#define %.*s %s", (int)length, *define,
                        (*define)[length] ? *define + length + 1 : "1");
        end_macro(text);
    }
    const kli_strings from_options = program->macros;
    KLI_EACH (header, code->headers)
        if (**header == '<')
            kli_text_format(text, "#include %s\n", *header);
    KLI_EACH (macro, model->macros) {
        if (kli_strings_have(&from_options, macro->name))
            return KLI_FAIL(KL_ERROR_SPEC, "the macro '%s' is defined by both the spec and -D",
                            macro->name);
        KLI_NEED(KLI_PUSH(text->arena, program->macros, macro->name));
        kli_text_add(text, kli_equal(macro->name, RENAMED) ? "#undef " RENAMED "\n" : "");
        kli_text_format(text, "#define %s ", macro->name);
        KLI_TRY(kli_eval_code(macro->value, env, text));
        end_macro(text);
    }
    KLI_EACH (header, code->headers)
        if (**header != '<')
            kli_text_format(text, "#include <%s>\n", *header);
    kli_text_format(text, "#include <%s>\n", code->sources[0].name);
    return KL_OK;
}

static kl_status write_kernel_name(const kli_model *model, const kli_env *env, kli_text *text) {
    if (model->spec.signature)
        kli_text_format(text, "static_cast<void (*)(%s)>(", model->spec.signature);
    kli_text_format(text, "&%s", model->spec.function);
    for (size_t i = 0; i < model->template_args.count; i++) {
        kli_text_add(text, i ? ", " : "< ");
        KLI_TRY(kli_eval_code(model->template_args.items[i], env, text));
    }
    kli_text_add(text, model->template_args.count ? " >" : "");
    kli_text_add(text, model->spec.signature ? ")" : "");
    return KL_OK;
}

kl_status kli_program_build(kli_arena *arena, const kli_model *model, const kli_code *code,
                            const kli_env *env, kli_program *program) {
    *program =
        (kli_program){.sources = code->sources, .options = code->options, .defines = code->defines};
    kli_text text = {.arena = arena};
    KLI_TRY(write_text(model, code, env, program, &text));
    KLI_NEED(program->text = kli_text_string(&text));

    kli_text kernel = {.arena = arena};
    KLI_TRY(write_kernel_name(model, env, &kernel));
    KLI_NEED(!kernel.failed && KLI_PUSH(arena, program->names, kernel.bytes));
    for (const kl_symbol *symbol = model->spec.symbols; symbol->name; symbol++) {
        if (symbol->use == KL_SYMBOL_UNUSED)
            continue;
        const char *name = kli_format(arena, "&%s", symbol->name);
        KLI_NEED(name && KLI_PUSH(arena, program->names, name));
    }
    return KL_OK;
}

kli_hash kli_program_hash(const kli_program *program) {
    kli_hash hash = {0};
    kli_hash_add_string(&hash, program->text);
    for (const kl_source *file = program->sources; file->name; file++) {
        kli_hash_add_string(&hash, file->name);
        kli_hash_add_string(&hash, file->text);
    }
    kli_hash_add_strings(&hash, program->options.items);
    kli_hash_add_strings(&hash, program->names.items);
    return hash;
}

kl_status kli_refuse_redefinitions(kli_arena *arena, const kli_program *program, const char *log) {
    /* As NVRTC, GCC, newer GCC and Clang say it, before and after the name. */
    static const char *const forms[][2] = {{"redefinition of macro \"", "\""},
                                           {"\"", "\" redefined"},
                                           {"'", "' redefined"},
                                           {"'", "' macro redefined"}};
    KLI_EACH (macro, program->macros) {
        for (size_t i = 0; *log && i < KLI_COUNT(forms); i++) {
            const char *warning = kli_format(arena, "%s%s%s", forms[i][0], *macro, forms[i][1]);
            KLI_NEED(warning);
            if (strstr(log, warning))
                return KLI_FAIL(KL_ERROR_COMPILE, "the source redefines the spec's macro '%s':\n%s",
                                *macro, log);
        }
    }
    return KL_OK;
}

kl_status kli_image_check(const kli_model *model, const kli_image *image) {
    size_t count = model->parameter_count - model->first_argument;
    if (count != image->parameter_sizes.count)
        return KLI_FAIL(KL_ERROR_COMPILE,
                        "the compiled function takes %zu arguments, but the launcher passes %zu",
                        image->parameter_sizes.count, count);
    for (size_t i = 0; i < count; i++) {
        const kl_parameter *parameter = &model->spec.parameters[model->first_argument + i];
        if (parameter->size != image->parameter_sizes.items[i])
            return KLI_FAIL(KL_ERROR_COMPILE,
                            "argument '%s' has %u bytes in the compiled function, but the launcher "
                            "passes %zu",
                            parameter->name, image->parameter_sizes.items[i], parameter->size);
    }
    return KL_OK;
}
