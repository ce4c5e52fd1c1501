#include "help.h"

enum {
    WIDTH = 80,
    SUMMARY_INDENT = 6,
    HELP_INDENT = 25
};

const flag help_flag = {"help", 'h', .help = "print this help"};
const flag version_flag = {"version", .help = "print the version"};

static void add_flags(flags *all, const command *c) {
    for (size_t i = 0; i < KLI_COUNT(c->flags); i++)
        for (const flag *f = c->flags[i]; f && f->help; f++)
            PUSH(*all, f);
}

flags flags_of(const command *c) {
    flags all = {0};
    add_flags(&all, c);
    PUSH(all, &help_flag);
    PUSH(all, &version_flag);
    return all;
}

bool takes_flag(const command *c, const flag *f) {
    return !f->only_for || kli_is_one_of(c->name, f->only_for);
}

page subpage(page parent, const command *sub) {
    return (page){sub, FORMAT("%s %s", parent.path, sub->name)};
}

static help_entry usage_of(page p) {
    return (help_entry){FORMAT("%s %s", p.path, p.command->arguments), p.command->summary};
}

help_entries usages_on(page p) {
    help_entries usages = {0};
    if (p.command->run)
        PUSH(usages, usage_of(p));
    for (const command *const *sub = p.command->subcommands; sub && *sub; sub++)
        PUSH(usages, usage_of(subpage(p, *sub)));
    return usages;
}

static help_entry option_of(const flag *f) {
    kli_strings spellings = {0};
    if (f->letter)
        PUSH(spellings, FORMAT("-%c", f->letter));
    if (f->name)
        PUSH(spellings, FORMAT("--%s", f->name));
    const char *term = joined(&spellings, ", ");
    return (help_entry){
        f->value ? FORMAT("%s %s", term, f->value) : term,
        f->only_for ? FORMAT("for %s: %s", replaced(f->only_for, " ", ", "), f->help) : f->help};
}

help_entries options_on(page p) {
    flags all = {0};
    for (const command *const *sub = p.command->subcommands; sub && *sub; sub++)
        if (!(*sub)->has_own_page && (*sub)->flags[0] != p.command->flags[0])
            add_flags(&all, *sub);
    flags own = flags_of(p.command);
    EACH (f, own)
        PUSH(all, *f);
    help_entries options = {0};
    EACH (f, all) {
        bool is_repeated = false;
        for (const flag *const *earlier = all.items; earlier < f; earlier++)
            is_repeated |= *earlier == *f;
        if (!is_repeated)
            PUSH(options, option_of(*f));
    }
    return options;
}

kli_strings paragraphs_on(page p) {
    kli_strings paragraphs = {0};
    for (const char *rest = p.command->details; rest && *rest; rest += *rest == '\n') {
        PUSH(paragraphs, copy_of(rest, strcspn(rest, "\n")));
        rest += strlen(LAST(paragraphs));
    }
    return paragraphs;
}

/* The first line begins with `lead`, and the others with as many spaces. */
static void add_wrapped(kli_text *text, const char *lead, const char *words) {
    size_t indent = strlen(lead);
    for (; *words; lead = "") {
        size_t length = strcspn(words, " ");
        while (words[length] && indent + length + 1 + strcspn(words + length + 1, " ") <= WIDTH)
            length += 1 + strcspn(words + length + 1, " ");
        kli_text_format(text, "%-*s%.*s\n", (int)indent, lead, (int)length, words);
        words = kli_skip_space(words + length);
    }
}

const char *help_text(page p) {
    help_entries usages = usages_on(p);
    help_entries options = options_on(p);
    kli_strings paragraphs = paragraphs_on(p);
    kli_text text = TEXT;
    kli_text_add(&text, "Usage:\n");
    EACH (usage, usages) {
        kli_text_format(&text, "  %s\n", usage->term);
        add_wrapped(&text, FORMAT("%*s", SUMMARY_INDENT, ""), usage->meaning);
    }
    EACH (paragraph, paragraphs) {
        kli_text_add(&text, "\n");
        add_wrapped(&text, "", *paragraph);
    }
    kli_text_add(&text, "\nOptions:\n");
    EACH (option, options)
        add_wrapped(&text, FORMAT("  %-*s  ", HELP_INDENT - 4, option->term), option->meaning);
    kli_text_add(&text, "\nExit status: " EXIT_STATUSES "\n");
    return string_of(&text);
}
