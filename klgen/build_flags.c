#include "build_flags.h"

#include <stdlib.h>

#include "base/file.h"
#include "diagnostics.h"

enum {
    LARGEST_FILE = 16 << 20,
    DEEPEST_FILE = 8 /* of options, within another */
};

static const char switches[] = "use_fast_math extra-device-vectorization restrict G device-debug";
static const char with_value[] =
    "fmad ftz prec-div prec-sqrt maxrregcount dopt Xptxas ptxas-options";

static void take_standard(settings *s, const char *value) {
    long year = kli_starts_with(value, "c++") || kli_starts_with(value, "gnu++")
                    ? strtol(strstr(value, "++") + 2, NULL, 10)
                    : 0;
    size_t kept = 0;
    EACH (option, s->inherited)
        if (!year || !kli_starts_with(*option, "-std="))
            s->inherited.items[kept++] = *option;
    s->inherited.count = kept;
    /* 17 is the default, and neither compiler has more than 20. */
    if (year >= 11 && year < 98 && year != 17)
        PUSH(s->inherited, FORMAT("-std=c++%ld", year < 20 ? year : 20));
}

static void take_flag(settings *s, const char *name, const char *value) {
    if (kli_is_one_of(name, "D define-macro U undefine-macro"))
        PUSH(s->inherited, FORMAT("-%c%s", *name == 'D' || *name == 'd' ? 'D' : 'U', value));
    else if (kli_is_one_of(name, "I include-path isystem system-include"))
        PUSH(s->inherited, FORMAT("-I%s", value));
    else if (kli_is_one_of(name, "include pre-include") &&
             !kli_ends_with(value, "kl/intercept_mark.h"))
        PUSH(s->inherited_headers, value);
    else if (kli_equal(name, "std"))
        take_standard(s, value);
    else if (kli_is_one_of(name, with_value))
        PUSH(s->inherited, FORMAT("--%s=%s", *name == 'X' ? "ptxas-options" : name, value));
    else if (kli_is_one_of(name, "nvcc ccbin compiler-bindir"))
        setenv(kli_equal(name, "nvcc") ? "CUDACXX" : "NVCC_CCBIN", value, 1);
}

static bool takes_value(const char *name) {
    return kli_is_one_of(name, with_value) ||
           kli_is_one_of(name,
                         "D define-macro U undefine-macro I include-path isystem system-include "
                         "include pre-include std nvcc ccbin compiler-bindir Xcompiler "
                         "optf options-file compiler-options Xcudafe Xlinker Xnvlink Xclang");
}

/* As a shell would cut it, with no expansions. */
static kli_strings words_of(const char *text) {
    kli_strings words = {0};
    while (*(text = kli_skip_space(text))) {
        kli_text word = TEXT;
        for (char quote = 0; *text && (quote || !strchr(" \t\r\n", *text)); text++) {
            if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = (char)(quote ? 0 : *text);
            else
                kli_text_append(&word, text += *text == '\\' && text[1] && strchr("\"\\ ", text[1]),
                                1);
        }
        PUSH(words, string_of(&word));
    }
    return words;
}

static void take_options_files(settings *s, const char *paths) {
    static int depth;
    kli_strings each = {0};
    require((place){0}, kli_split(&heap, paths, ",", &each));
    if (++depth > DEEPEST_FILE)
        FATAL((place){.file = paths}, "files of options include each other");
    EACH (path, each) {
        char *text;
        require((place){0}, kli_read_text(&heap, *path, LARGEST_FILE, &text));
        kli_strings words = words_of(text);
        take_build_flags(s, &words);
    }
    depth--;
}

void take_variable_flags(settings *s, const char *variable) {
    kli_strings words = words_of(getenv(variable) ? getenv(variable) : "");
    take_build_flags(s, &words);
}

void take_build_flags(settings *s, const kli_strings *words) {
    for (size_t i = 0; i < words->count; i++) {
        const char *flag = words->items[i];
        const char *start = flag + strspn(flag, "-");
        bool is_letter = start == flag + 1 && *start && strchr("DUI", *start);
        const char *name = copy_of(start, is_letter ? 1 : strcspn(start, "= "));
        const char *value = start + strlen(name);
        value += strspn(value, "= ");
        if (start == flag)
            continue;
        if (kli_is_one_of(name, switches))
            PUSH(s->inherited, FORMAT("-%s%s", name[1] ? "-" : "", name));
        if (!*value && takes_value(name) && i + 1 < words->count &&
            (!is_letter || *words->items[i + 1] != '-'))
            value = words->items[++i];
        if (kli_is_one_of(name, "optf options-file"))
            take_options_files(s, value);
        kli_strings passed = {0};
        /* The host's preprocessor reads device code too. */
        if (kli_is_one_of(name, "Xcompiler compiler-options"))
            require((place){0}, kli_split(&heap, value, ", ", &passed));
        EACH (each, passed) {
            s->has_openmp |= kli_starts_with(*each, "-fopenmp");
            if (kli_starts_with(*each, "-D") || kli_starts_with(*each, "-U"))
                take_flag(s, copy_of(*each + 1, 1), *each + 2);
            else if (kli_is_one_of(*each, "-include -imacros") && each != &LAST(passed))
                take_flag(s, "include", each[1]);
        }
        kli_strings values = {0};
        /* To nvcc, -DA=1,B=2 is two macros. */
        if (kli_is_one_of(name, "D define-macro U undefine-macro") && !strpbrk(value, "\"'({\\"))
            require((place){0}, kli_split(&heap, value, ",", &values));
        else if (*value)
            PUSH(values, *name == 'D' ? replaced(value, "\\,", ",") : value);
        EACH (each, values)
            take_flag(s, name, *each);
    }
}

void read_build_flags(const char *path, settings *s) {
    char *text;
    kli_strings lines = {0};
    kli_strings words = {0};
    require((place){0}, kli_read_text(&heap, path, LARGEST_FILE, &text));
    require((place){0}, kli_split(&heap, text, "\n", &lines));
    EACH (line, lines) {
        if (kli_starts_with(*line, "SHELL:"))
            require((place){0},
                    kli_split(&heap, replaced(*line + strlen("SHELL:"), "\"", ""), " ", &words));
        else if (kli_starts_with(*line, "DEFINE:"))
            PUSH(words, FORMAT("-D%s", replaced(*line + strlen("DEFINE:"), ",", "\\,")));
        else
            PUSH(words, *line);
    }
    take_build_flags(s, &words);
}
