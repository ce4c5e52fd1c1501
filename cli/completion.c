#include "completion.h"
#include "help.h"

static const char script[] =
    "# shellcheck shell=bash\n"
    "# Completion for %1$s, made from its tables of options.\n"
    "_%1$s() {\n"
    "    local options folders actions=''\n"
    "    case \"${COMP_WORDS[*]:1:COMP_CWORD-1} \" in\n"
    "%2$s"
    "    esac\n"
    "    if [[ $folders == *\" $3 \"* ]]; then\n"
    "        mapfile -t COMPREPLY < <(compgen -d -- \"$2\")\n"
    "    elif [[ $2 == -* ]]; then\n"
    "        mapfile -t COMPREPLY < <(compgen -W \"$options\" -- \"$2\")\n"
    "    elif [[ -n $actions ]]; then\n"
    "        mapfile -t COMPREPLY < <(compgen -f -W \"$actions\" -- \"$2\")\n"
    "    fi\n"
    "}\n"
    "complete -o default -o filenames -F _%1$s %1$s\n";

/* With a space before and after each, so that the script can look one up. */
static const char *spellings_of(const command *c, bool only_folders) {
    flags all = flags_of(c);
    kli_text text = TEXT;
    EACH (each, all) {
        const flag *f = *each;
        if (!takes_flag(c, f) || (only_folders && !(f->value && kli_equal(f->value, "DIR"))))
            continue;
        if (f->letter)
            kli_text_format(&text, " -%c", f->letter);
        if (f->name)
            kli_text_format(&text, " --%s", f->name);
    }
    kli_text_add(&text, " ");
    return string_of(&text);
}

/* `words` lead to the command. Its subcommands go first, since the first case that matches wins. */
static void add_cases(kli_text *text, const command *c, const char *words, int depth) {
    kli_strings names = {0};
    for (const command *const *sub = c->subcommands; sub && *sub; sub++) {
        add_cases(text, *sub, FORMAT("%s%s ", words, (*sub)->name), depth + 1);
        PUSH(names, (*sub)->name);
    }
    kli_text_format(text, "    %s*)\n", *words ? FORMAT("'%s'", words) : "");
    kli_text_format(text, "        options='%s'\n", spellings_of(c, false));
    kli_text_format(text, "        folders='%s'\n", spellings_of(c, true));
    if (names.count)
        kli_text_format(text, "        [[ $COMP_CWORD -ne %d ]] || actions='%s'\n", depth,
                        joined(&names, " "));
    kli_text_add(text, "        ;;\n");
}

const char *completion_script(const command *program) {
    kli_text cases = TEXT;
    add_cases(&cases, program, "", 1);
    return FORMAT(script, program->name, string_of(&cases));
}
