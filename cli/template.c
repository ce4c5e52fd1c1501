#include "template.h"

#include "diagnostics.h"

extern const kl_source program_templates[];

static const char *value_of(const char *template_name, const kl_definition *values,
                            const char *name) {
    for (; values && values->name; values++)
        if (kli_equal(values->name, name))
            return values->value;
    FATAL((place){0}, "internal error: the template %s has the unknown name '%s'", template_name,
          name);
}

const char *fill_template(const char *template_name, const kl_definition *values) {
    const kl_source *template = program_templates;
    while (template->name && !kli_equal(template->name, template_name))
        template ++;
    if (!template->name)
        FATAL((place){0}, "internal error: there is no template %s", template_name);
    kli_text out = TEXT;
    const char *text = template->text;
    for (const char *open; (open = strstr(text, "${"));) {
        size_t length = strcspn(open + 2, "}");
        kli_text_append(&out, text, (size_t)(open - text));
        kli_text_add(&out, value_of(template_name, values, copy_of(open + 2, length)));
        text = open + length + 3;
    }
    kli_text_add(&out, text);
    return string_of(&out);
}
