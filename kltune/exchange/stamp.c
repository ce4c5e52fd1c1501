#include "exchange/stamp.h"

#include "base/file.h"
#include "base/hash.h"
#include "util.h"

enum {
    LARGEST_SCRIPT = 256 << 20
};

const char *stamped(const char *script) {
    kli_hash hash = {0};
    char digits[KLI_HASH_TEXT_SIZE];
    kli_hash_add_string(&hash, script);
    kli_hash_print(hash, digits);
    return FORMAT("%s\n\n# Tells `kltune export` whether this file was edited: %s\n", script,
                  digits);
}

bool is_unedited(const char *path, const char *script) {
    char *text;
    if (kli_read_text(&heap, path, LARGEST_SCRIPT, &text) != KL_OK)
        return false;
    size_t length = strlen(text);
    size_t stamp = strlen(stamped(""));
    return kli_equal(text, script) ||
           (length > stamp && kli_equal(text, stamped(copy_of(text, length - stamp))));
}
