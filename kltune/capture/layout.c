/* What the elements of a capture's buffers are made of. */
#include "capture/capture.h"

enum {
    MOST_COMPONENTS = 16, /* of a vector or an array, that each get a scale of their own */
    MOST_COLUMNS = 256
};

kl_type type_named(const char *name) {
    for (kl_type type = KL_TYPE_BYTES; name && type <= KL_TYPE_HANDLE; type++)
        if (kli_equal(name, kli_type_name(type)))
            return type;
    return KL_TYPE_BYTES;
}

static void add_numbers(layout *element, const char *name, kl_type type, size_t offset,
                        size_t size) {
    size_t width = kli_type_size(type);
    if (!width || size % width || type == KL_TYPE_POINTER)
        PUSH(element->columns, (column){name, KL_TYPE_BYTES, offset, size});
    else if (size == width || size / width > MOST_COMPONENTS ||
             element->columns.count > MOST_COLUMNS)
        PUSH(element->columns, (column){name, type, offset, size / width});
    else
        for (size_t i = 0; i < size / width; i++)
            PUSH(element->columns,
                 (column){FORMAT("%s[%zu]", *name ? name : "[]", i), type, offset + i * width, 1});
}

layout layout_of(const kl_member *members, const char *name, kl_type type, size_t size) {
    layout element = {.size = size ? size : kli_type_size(type) ? kli_type_size(type) : 1};
    const char *prefix = FORMAT("%s[]", name);
    for (const kl_member *m = members; m && m->name; m++) {
        size_t own = m->size ? m->size : kli_type_size(m->type);
        if (kli_starts_with(m->name, prefix) && own && own <= element.size &&
            m->offset <= element.size - own)
            add_numbers(&element, m->name + strlen(name), m->type, m->offset, own);
    }
    if (!element.columns.count)
        add_numbers(&element, "", type, 0, element.size);
    return element;
}
