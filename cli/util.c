#include "util.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "spec/value.h"

kli_arena heap;

void out_of_memory(void) {
    fprintf(stderr, "%s: error: out of memory\n", program_name);
    _Exit(1);
}

const char *copy_of(const char *start, size_t length) {
    return must(kli_strndup(&heap, start, length));
}

const char *string_of(const kli_text *text) {
    return must(kli_text_string(text));
}

const char *joined(const kli_strings *strings, const char *separator) {
    kli_text text = TEXT;
    for (size_t i = 0; i < strings->count; i++) {
        kli_text_add(&text, i ? separator : "");
        kli_text_add(&text, strings->items[i]);
    }
    return string_of(&text);
}

const char *replaced(const char *text, const char *from, const char *to) {
    kli_text result = TEXT;
    for (const char *at; (at = strstr(text, from)); text = at + strlen(from)) {
        kli_text_append(&result, text, (size_t)(at - text));
        kli_text_add(&result, to);
    }
    kli_text_add(&result, text);
    return string_of(&result);
}

const char *as_identifier(const char *text) {
    kli_text result = TEXT;
    for (bool gap = false; *text; text++) {
        bool is_kept = kli_is_name_part(*text) && *text != '_';
        if (is_kept && gap && result.length)
            kli_text_add(&result, "_");
        if (is_kept)
            kli_text_append(&result, text, 1);
        gap = !is_kept;
    }
    return string_of(&result);
}

const char *as_expression(const char *string) {
    kli_text text = TEXT;
    kli_value_print(kli_string(string), &text);
    return string_of(&text);
}

const char *folder_of(const char *path) {
    return must(kli_path_folder(&heap, path));
}

const char *path_in(const char *folder, const char *name) {
    return must(kli_path_join(&heap, folder, name));
}

const char *stem_of(const char *path) {
    const char *name = kli_path_name(path);
    const char *dot = strrchr(name, '.');
    return dot && dot > name ? copy_of(name, (size_t)(dot - name)) : name;
}

const char *absolute_path(const char *path) {
    char folder[PATH_MAX];
    return getcwd(folder, sizeof folder) ? path_in(folder, path) : path;
}

const char *printable(const char *text) {
    char *copy = (char *)copy_of(text, strlen(text));
    for (char *c = copy; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = '?';
    return copy;
}

const char *counted(size_t count, const char *noun) {
    return FORMAT("%zu %s%s", count, noun, count == 1 ? "" : "s");
}

const char *unqualified(const char *name) {
    return strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
}

bool has_extension(const char *path, const char *extension) {
    size_t length = strlen(path);
    size_t tail = strlen(extension);
    return length >= tail && strcasecmp(path + length - tail, extension) == 0;
}

const char *shell_word(const char *text) {
    bool is_plain = *text;
    for (const char *c = text; *c; c++)
        is_plain &= kli_is_digit(*c) || ((*c | 0x20) >= 'a' && (*c | 0x20) <= 'z') ||
                    strchr("_-+=./:,@%", *c);
    return is_plain ? text : FORMAT("'%s'", replaced(text, "'", "'\\''"));
}
