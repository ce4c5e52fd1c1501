#include "compile/code.h"

#include "base/settings.h"
#include "compile/sources.h"

/* The value of an option given as -Xvalue, -X value, --long=value or --long value; else NULL. */
static const char *option_value(const char *const **at, const char *brief, const char *full) {
    const char *option = **at;
    if (kli_equal(option, brief) || kli_equal(option, full))
        return (*at)[1] ? *++*at : "";
    if (kli_starts_with(option, full))
        return kli_skip_space(option + strlen(full) + 1);
    return kli_starts_with(option, brief) ? kli_skip_space(option + strlen(brief)) : NULL;
}

/* The option stays too, for the macros that the compiler defines. */
static kl_status undefine(kli_arena *arena, kli_code *code, const char *name) {
    const kli_strings before = code->defines;
    code->defines = (kli_strings){0};
    KLI_EACH (define, before)
        if (!kli_starts_with(*define, name) || kli_is_name_part((*define)[strlen(name)]))
            KLI_NEED(KLI_PUSH(arena, code->defines, *define));
    const char *option = kli_format(arena, "-U%s", name);
    KLI_NEED(option && KLI_PUSH(arena, code->options, option));
    return KL_OK;
}

kl_status kli_code_add(kli_arena *arena, kli_code *code, const char *const *headers,
                       const char *const *options) {
    for (; headers && *headers; headers++)
        KLI_NEED(KLI_PUSH(arena, code->headers, *headers));
    for (const char *const *at = options; at && *at; at++) {
        const char *value;
        if ((value = option_value(&at, "-D", "--define-macro"))) {
            if (!kli_is_name_start(*value) || strchr(value, '\n'))
                return KLI_FAIL(KL_ERROR_SPEC, "'%s' must give NAME or NAME=VALUE, on one line",
                                *at);
            KLI_NEED(KLI_PUSH(arena, code->defines, value));
        } else if ((value = option_value(&at, "-U", "--undefine-macro"))) {
            KLI_TRY(undefine(arena, code, value));
        } else if ((value = option_value(&at, "-I", "--include-path"))) {
            KLI_NEED(KLI_PUSH(arena, code->folders, value));
        } else if (option_value(&at, "-include", "--pre-include")) {
            return KLI_FAIL(KL_ERROR_SPEC, "a header to include first goes in 'headers', not in "
                                           "the options, so that it is embedded");
        } else {
            KLI_NEED(KLI_PUSH(arena, code->options, *at));
        }
    }
    return KL_OK;
}

/* `sources` has the files that are known so far. */
static kl_status find_includes(kli_sources *sources, kli_code *code) {
    kli_strings spellings = code->headers;
    code->headers = (kli_strings){0};
    KLI_EACH (folder, code->folders)
        KLI_NEED(KLI_PUSH(sources->arena, sources->folders, *folder));
    KLI_TRY(kli_setting_list(sources->arena, KLI_INCLUDE, &sources->folders));
    KLI_EACH (spelling, spellings) {
        const char *include;
        KLI_TRY(kli_sources_add_header(sources, ".", *spelling, &include));
        KLI_NEED(KLI_PUSH(sources->arena, code->headers, include));
    }
    KLI_TRY(kli_sources_close(sources));
    KLI_NEED(code->sources = kli_sources_list(sources));
    return KL_OK;
}

kl_status kli_code_complete(kli_arena *arena, kli_code *code) {
    kli_sources sources = {.arena = arena, .in_memory = code->sources};
    KLI_TRY(kli_sources_add(&sources, code->sources->name, code->sources->text));
    return find_includes(&sources, code);
}

kl_status kli_code_extend(kli_arena *arena, kli_code *code, const kl_policy *policy) {
    if (!kli_policy_changes_code(policy) && !kli_setting(KLI_INCLUDE).is_on)
        return KL_OK;
    /* The lists are still the kernel's, and are copied as they grow. */
    code->headers.capacity = code->options.capacity = 0;
    code->defines.capacity = code->folders.capacity = 0;
    KLI_TRY(kli_code_add(arena, code, policy->headers, policy->options));
    kli_sources sources = {
        .arena = arena, .callback = policy->source_callback, .user = policy->source_user};
    KLI_TRY(kli_sources_adopt(&sources, code->sources));
    size_t known = sources.files.count;
    KLI_TRY(find_includes(&sources, code));
    code->has_more_files = sources.files.count > known;
    return KL_OK;
}
