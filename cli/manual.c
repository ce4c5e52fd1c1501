#include <ctype.h>

#include "manual.h"

const char *manual_name(page p) {
    return replaced(p.path, " ", "-");
}

static const char *in_capitals(const char *text) {
    char *copy = (char *)copy_of(text, strlen(text));
    for (char *c = copy; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    return copy;
}

/* The \& keeps a leading dot from being taken for a request. */
static const char *escaped(const char *text) {
    return FORMAT("\\&%s",
                  replaced(replaced(replaced(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq"));
}

static void add_entries(kli_text *text, const char *section, help_entries entries) {
    kli_text_format(text, ".SH %s\n", section);
    EACH (entry, entries)
        kli_text_format(text, ".TP\n\\fB%s\\fR\n%s\n", escaped(entry->term),
                        escaped(entry->meaning));
}

static void add_references(kli_text *text, page p) {
    kli_text_add(text, ".SH SEE ALSO\n");
    for (const command *const *sub = p.command->subcommands; sub && *sub; sub++)
        if ((*sub)->has_own_page)
            kli_text_format(text, ".BR %s (1),\n", escaped(manual_name(subpage(p, *sub))));
    kli_text_format(text, ".BR %s (1),\n", kli_equal(p.path, "kltune") ? "klgen" : "kltune");
    kli_text_add(text, "and the manual in\n.I share/doc/klgen\n"
                       "under the prefix that klgen is installed in.\n");
}

const char *manual_text(page p) {
    const command *c = p.command;
    kli_text text = TEXT;
    kli_text_format(&text, ".TH %s 1 \"\" \"klgen " KLGEN_VERSION "\"\n.nh\n.ad l\n",
                    in_capitals(manual_name(p)));
    kli_text_format(&text, ".SH NAME\n%s \\- %s\n", manual_name(p),
                    c->title ? c->title : FORMAT("the %s command of %s", c->name, program_name));
    add_entries(&text, "SYNOPSIS", usages_on(p));
    kli_strings paragraphs = paragraphs_on(p);
    EACH (paragraph, paragraphs)
        kli_text_format(&text, "%s\n%s\n",
                        paragraph == paragraphs.items ? ".SH DESCRIPTION" : ".PP",
                        escaped(*paragraph));
    add_entries(&text, "OPTIONS", options_on(p));
    kli_text_add(&text, ".SH EXIT STATUS\n" EXIT_STATUSES "\n");
    add_references(&text, p);
    return string_of(&text);
}
