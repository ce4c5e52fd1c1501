#include "addons/common/spelling.h"

#include <stdio.h>

#include "spec/model.h"

void kli_text_quote(kli_text *text, const char *bytes, size_t length) {
    kli_text_add(text, "\"");
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)bytes[i];
        bool trigraph = c == '?' && i > 0 && bytes[i - 1] == '?';
        if (c == '"' || c == '\\' || trigraph)
            kli_text_format(text, "\\%c", c);
        else if (c == '\n')
            kli_text_add(text, "\\n");
        else if (c < ' ' || c > '~')
            kli_text_format(text, "\\%03o", c);
        else
            kli_text_append(text, bytes + i, 1);
    }
    kli_text_add(text, "\"");
}

const char *kli_match_name(kl_match match) {
    static const char *const names[] = {"default",    "exact", "size",
                                        "capability", "other", "pinned"};
    return names[match];
}

const char *kli_attribute_name(kl_attribute attribute) {
    return kli_attribute_table[attribute].name;
}

kli_version_name kli_version_text(int version) {
    kli_version_name name;
    snprintf(name.text, sizeof name.text, "%d.%d", version / 1000, version % 1000 / 10);
    return name;
}
