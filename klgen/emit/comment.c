#include "klgen/emit/comment.h"

static const char *strip_marks(const char *line) {
    line = kli_skip_space(line);
    if (kli_starts_with(line, "//") || kli_starts_with(line, "/*"))
        line += 1 + strspn(line + 1, line[1] == '/' ? "/!" : "*!");
    else if (!kli_starts_with(line, "*/"))
        line += strspn(line, "*");
    line += *line == ' ';
    size_t length = strlen(line);
    if (length >= 2 && kli_ends_with(line, "*/"))
        for (length--; length && line[length - 1] == '*';)
            length--;
    while (length && strchr(" \t\\", line[length - 1]))
        length--;
    /* It goes inside another comment, where trigraphs count too. */
    return replaced(replaced(replaced(copy_of(line, length), "*/", "* /"), "/*", "/ *"), "??",
                    "? ?");
}

kli_strings comment_above(const item *i) {
    const char *text = i->file->source.text;
    const char *floor = text + (i->first ? i->file->tokens.items[i->first - 1].end : 0);
    const char *end = text + item_begin(i);
    while (end > floor && end[-1] != '\n')
        end--;
    kli_strings upwards = {0};
    for (bool in_block = false; end > floor;) {
        const char *start = end - 1;
        while (start > floor && start[-1] != '\n')
            start--;
        const char *line = kli_skip_space(copy_of(start, (size_t)(end - 1 - start)));
        bool follows_code = start == floor && floor > text;
        end = start;
        if (!in_block && kli_starts_with(line, "#pragma"))
            continue;
        in_block |= strstr(line, "*/") && !kli_starts_with(line, "//");
        if (follows_code || (!in_block && !kli_starts_with(line, "//")))
            break;
        if (strstr(line, "Copyright") || strstr(line, "SPDX-"))
            return (kli_strings){0};
        in_block = in_block && !strstr(line, "/*");
        PUSH(upwards, strip_marks(line));
    }
    while (upwards.count && !*LAST(upwards))
        upwards.count--;
    size_t last = 0;
    while (last < upwards.count && !*upwards.items[last])
        last++;
    kli_strings lines = {0};
    for (size_t n = upwards.count; n-- > last;)
        PUSH(lines, upwards.items[n]);
    return lines;
}
