/* The command line. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "compile/embedded.h"
#include "diagnostics.h"
#include "klgen/commands/commands.h"
#include "klgen/toolkit.h"
#include "template.h"
#include "wisdom/records.h"

const char program_name[] = "klgen";

enum {
    DEPFILE = 'd',
    ARCH = 'a',
    NO_CHECK = 'n',
    WISDOM = 'w',
    JSON = 'j',
    KERNEL = 'k',
    DEVICE = 'g',
    CC = 'c',
    SIZE = 's',
    OPTION = 'O',
    VERSION = 'v'
};

static const struct option long_options[] = {
    {"output", required_argument, NULL, 'o'},    {"depfile", required_argument, NULL, DEPFILE},
    {"arch", required_argument, NULL, ARCH},     {"no-check", no_argument, NULL, NO_CHECK},
    {"wisdom", required_argument, NULL, WISDOM}, {"json", no_argument, NULL, JSON},
    {"kernel", required_argument, NULL, KERNEL}, {"device", required_argument, NULL, DEVICE},
    {"cc", required_argument, NULL, CC},         {"size", required_argument, NULL, SIZE},
    {"option", required_argument, NULL, OPTION}, {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},     {0},
};

static const struct command {
    const char *name;
    int (*run)(const settings *);
    const char *options; /* beyond those that all take */
    bool takes_one_file;
} commands[] = {
    {"klgen", generate_command, "odanw", false},
    {"list", list_command, "ja", false},
    {"init", init_command, "a", true},
    {"check", check_command, "aw", false},
    {"explain", explain_command, "kgcswj", true},
};

#define WRONG_CALL(...)                                                                            \
    (report((place){0}, "error", __VA_ARGS__), fputs("Try 'klgen --help'.\n", stderr), exit(2))

static const char *architecture_of(const char *text) {
    const char *number = kli_starts_with(text, "sm_") ? text + 3 : text;
    size_t digits = strspn(number, "0123456789");
    if (digits < 2 || digits > 3 || (number[digits] && !kli_is_one_of(number + digits, "a f")))
        WRONG_CALL("--arch takes an architecture such as 80 or 90a, not '%s'", text);
    return number;
}

static void take_option(settings *s, int option, const char *value) {
    switch (option) {
    case 'o':
        s->output = value;
        break;
    case 'I':
    case 'D':
        PUSH(s->options, FORMAT("-%c%s", option, value));
        break;
    case OPTION:
        PUSH(s->options, value);
        break;
    case DEPFILE:
        s->depfile = value;
        break;
    case ARCH:
        if (!kli_strings_have(&s->architectures, architecture_of(value)))
            PUSH(s->architectures, architecture_of(value));
        s->embeds_binaries = true;
        break;
    case NO_CHECK:
        s->no_check = true;
        break;
    case WISDOM:
        PUSH(s->wisdom, value);
        break;
    case JSON:
        s->json = true;
        break;
    case KERNEL:
        s->kernel = value;
        break;
    case DEVICE:
        s->device = value;
        break;
    case SIZE:
        s->size = value;
        break;
    case CC:
        if (!(s->capability = kli_parse_capability(value)))
            WRONG_CALL("--cc takes a compute capability such as 90 or 9.0, not '%s'", value);
        break;
    case VERSION:
        puts("klgen " KLGEN_VERSION);
        exit(0);
    default:
        fputs(fill_template("usage.txt", NULL), stdout);
        exit(0);
    }
}

/* A kernel's own options may name another architecture; those for all kernels must not. */
static void check_architectures(const settings *s) {
    const char *option = architecture_option(&s->options);
    if (!option || !kli_starts_with(option, "sm_"))
        return;
    EACH (architecture, s->architectures)
        if (!kli_architecture_fit(option + 3, (int)strtol(*architecture, NULL, 10)))
            WRONG_CALL("--arch %s contradicts the option -arch=%s, whose cubins do not run there; "
                       "give --arch alone",
                       *architecture, option);
}

static void read_arguments(const struct command *command, int argc, char **argv, settings *s) {
    opterr = 0;
    for (int option, index = 0;
         (option = getopt_long(argc, argv, ":o:I:D:h", long_options, &index)) != -1; index = 0) {
        if (option == '?' || option == ':')
            WRONG_CALL(option == '?' ? "unknown option '%s'" : "'%s' needs a value",
                       argv[optind - 1]);
        if (!strchr("IDOhv", option) && !strchr(command->options, option))
            WRONG_CALL("'%s' does not take --%s", command->name, long_options[index].name);
        take_option(s, option, optarg);
    }
    for (int i = optind; i < argc; i++)
        PUSH(s->files, argv[i]);
    if (!s->files.count || (command->takes_one_file && s->files.count > 1))
        WRONG_CALL("give %s", command->takes_one_file ? "one file" : "at least one spec or source");
    if (command->run == explain_command && (!s->capability || !s->size))
        WRONG_CALL("explain needs --cc and --size");
    check_architectures(s);
    if (!s->architectures.count)
        PUSH(s->architectures, s->capability ? FORMAT("%d", s->capability) : "90");
}

int main(int argc, char **argv) {
    const struct command *command = commands;
    for (size_t i = 1; argc > 1 && i < KLI_COUNT(commands); i++)
        if (kli_equal(argv[1], commands[i].name))
            command = &commands[i];
    static settings s = {.output = ".", .device = "an unnamed device"};
    int skipped = command != commands;
    read_arguments(command, argc - skipped, argv + skipped, &s);
    int status = command->run(&s);
    if (fflush(stdout) != 0)
        FATAL((place){0}, "cannot write to standard output");
    return status;
}
