/* The command line. */
#include <stdlib.h>

#include "addons/common/side_by_side.h"
#include "flags.h"
#include "klgen/build_flags.h"
#include "klgen/commands/commands.h"
#include "klgen/devices.h"
#include "klgen/spec/unit.h"
#include "klgen/toolkit.h"
#include "wisdom/records.h"

const char program_name[] = "klgen";

static settings given = {.output = ".", .device = "an unnamed device"};

static void take_folder(const char *folder) {
    PUSH(given.options, FORMAT("-I%s", folder));
}

static void take_macro(const char *macro) {
    PUSH(given.options, FORMAT("-D%s", macro));
}

static void take_undefined(const char *macro) {
    PUSH(given.options, FORMAT("-U%s", macro));
}

static void take_flags_file(const char *path) {
    read_build_flags(path, &given);
    given.flags_file = path;
}

static const char *read_architecture(const char *flag_name, const char *text) {
    const char *number = kli_starts_with(text, "sm_") ? text + 3 : text;
    size_t digits = strspn(number, "0123456789");
    if (digits < 2 || digits > 3 || (number[digits] && !kli_is_one_of(number + digits, "a f")))
        WRONG_CALL("%s takes an architecture such as 80 or 90a, not '%s'", flag_name, text);
    return number;
}

static void take_architecture(const char *text) {
    must(kli_intern(&heap, &given.architectures, read_architecture("--arch", text)));
    given.embeds_binaries = true;
}

/* Without its letter, since libkl and kltune would compile the kernel without. */
static void take_build_architecture(const char *text) {
    const char *number = read_architecture("--build-arch", text);
    must(kli_intern(&heap, &given.build_architectures,
                    copy_of(number, strspn(number, "0123456789"))));
}

static void take_capability(const char *text) {
    if (!(given.capability = kli_parse_capability(text)))
        WRONG_CALL("--cc takes a compute capability such as 90 or 9.0, not '%s'", text);
}

static const flag options[] = {
    {NULL, 'I', "DIR", FLAG_CALL, NULL, .take = take_folder, .help = "where to look for headers"},
    {NULL, 'D', "NAME[=VALUE]", FLAG_CALL, NULL, .take = take_macro,
     .help = "a macro, for all kernels"},
    {NULL, 'U', "NAME", FLAG_CALL, NULL, .take = take_undefined, .help = "undo a -D before it"},
    {"option", 0, "OPTION", FLAG_TEXTS, &given.options,
     .help = "a compiler option, for all kernels"},
    {"nvcc-flags", 0, "FILE", FLAG_CALL, NULL, .take = take_flags_file,
     .help = "the flags that the build gives nvcc, one to a line"},
    {"output", 'o', "DIR", FLAG_TEXT, &given.output, .only_for = "klgen intercept",
     .help = "where the files go (default: .)"},
    {"depfile", 0, "FILE", FLAG_TEXT, &given.depfile, .only_for = "klgen intercept uses",
     .help = "list the files that were read, for Make or Ninja"},
    {"host-sources", 0, "FILE", FLAG_TEXT, &given.host_sources, .only_for = "uses",
     .help = "the program's .cu files, one to a line"},
    {"no-check", 0, NULL, FLAG_SWITCH, &given.no_check, .only_for = "klgen",
     .help = "do not compile the default as a check"},
    {"intercepted", 0, NULL, FLAG_SWITCH, &given.shares_variables, .only_for = "klgen",
     .help = "this source is also built with 'klgen intercept', so launchers share the device "
             "variables of nvcc's build"},
    {"arch", 0, "N", FLAG_CALL, NULL, .take = take_architecture,
     .only_for = "klgen intercept list init check",
     .help = "an architecture such as 80 or 90a; may be repeated"},
    {"build-arch", 0, "N", FLAG_CALL, NULL, .take = take_build_architecture,
     .only_for = "klgen intercept",
     .help = "embed cubins that only GPUs of exactly this architecture use; ignored with --arch; "
             "may be repeated"},
    {"wisdom", 0, "DIR", FLAG_TEXTS, &given.wisdom, .only_for = "klgen intercept check explain",
     .help = "a folder of wisdom; may be repeated"},
    {"json", 0, NULL, FLAG_SWITCH, &given.json, .only_for = "list explain", .help = "print JSON"},
    {"kernel", 0, "NAME", FLAG_TEXT, &given.kernel, .only_for = "explain",
     .help = "which kernel, if the file has several"},
    {"device", 0, "NAME", FLAG_TEXT, &given.device, .only_for = "explain",
     .help = "the device's name"},
    {"cc", 0, "N", FLAG_CALL, NULL, .take = take_capability, .only_for = "explain",
     .help = "its compute capability, 90 or 9.0"},
    {"size", 0, "SIZE", FLAG_TEXT, &given.size, .only_for = "explain",
     .help = "the problem size, such as 512x512x128"},
    {0},
};

/* A kernel's own options may name another architecture; those for all kernels must not. */
static void check_architectures(void) {
    const char *option = architecture_option(&given.options);
    if (!option || !kli_starts_with(option, "sm_"))
        return;
    EACH (architecture, given.architectures)
        if (!architecture_fit(option + 3, (int)strtol(*architecture, NULL, 10)))
            WRONG_CALL("--arch %s contradicts the option -arch=%s, whose cubins do not run there; "
                       "give --arch alone",
                       *architecture, option);
}

static const settings *settings_for(kli_strings files) {
    if (!files.count)
        WRONG_CALL("give at least one spec or source");
    given.files = files;
    check_architectures();
    if (!given.architectures.count)
        PUSH(given.architectures, given.capability ? FORMAT("%d", given.capability) : "90");
    return &given;
}

static void require_one(kli_strings files) {
    if (files.count != 1)
        WRONG_CALL("give one file");
}

static int run_generate(kli_strings files) {
    return generate_command(settings_for(files));
}

/* What is neither a source nor a spec is one of nvcc's flags, which follow "--". Under "-x cu",
 * a source that comes before the flags may have any name. */
static int run_intercept(kli_strings words) {
    kli_strings files = {0};
    kli_strings flags = {0};
    bool all_are_cuda = strstr(replaced(FORMAT("%s ", joined(&words, " ")), "=", " "), "-x cu ");
    EACH (word, words) {
        all_are_cuda &= **word != '-';
        bool is_source = has_extension(*word, ".cu") ||
                         (all_are_cuda && !has_extension(*word, ".o") &&
                          !has_extension(*word, ".a") && !has_extension(*word, ".so"));
        bool is_file = **word != '-' && (is_source || is_spec_file(*word));
        kli_strings *list = is_file ? &files : &flags;
        PUSH(*list, *word);
    }
    take_build_flags(&given, &flags);
    take_variable_flags(&given, "NVCC_APPEND_FLAGS");
    given.intercepts = given.shares_variables = true;
    return intercept_command(settings_for(files));
}

static int run_list(kli_strings files) {
    return list_command(settings_for(files));
}

static int run_init(kli_strings files) {
    require_one(files);
    return init_command(settings_for(files));
}

static int run_check(kli_strings files) {
    return check_command(settings_for(files));
}

static int run_explain(kli_strings files) {
    require_one(files);
    if (!given.capability || !given.size)
        WRONG_CALL("explain needs --cc and --size");
    return explain_command(settings_for(files));
}

static int run_uses(kli_strings files) {
    return uses_command(settings_for(files));
}

static int run_schema(kli_strings files) {
    if (files.count)
        WRONG_CALL("schema takes no file");
    return schema_command();
}

static const command intercept = {
    .name = "intercept",
    .arguments = "[OPTION]... FILE... [-- NVCC_FLAG...]",
    .summary =
        "Write NAME.intercept.c for each source, with which libkl takes over the launches "
        "of nvcc's build. A spec among the files adds its keys to the kernels of its source.",
    .flags = {options},
    .run = run_intercept,
};

static const command list = {
    .name = "list",
    .arguments = "[OPTION]... FILE...",
    .summary = "Show the kernels and their parameters.",
    .flags = {options},
    .run = run_list,
};

static const command init = {
    .name = "init",
    .arguments = "[OPTION]... FILE.cu",
    .summary = "Print a starter spec.",
    .flags = {options},
    .run = run_init,
};

static const command check = {
    .name = "check",
    .arguments = "[OPTION]... FILE...",
    .summary = "Count the configurations; compile the default and those in the wisdom.",
    .flags = {options},
    .run = run_check,
};

static const command explain = {
    .name = "explain",
    .arguments = "[OPTION]... FILE --cc N --size SIZE",
    .summary = "Say which configuration a device and size would get, and why.",
    .flags = {options},
    .run = run_explain,
};

static const command uses = {
    .name = "uses",
    .arguments = "[OPTION]... FILE... --host-sources FILE",
    .summary = "Check that the program's other sources do not use nvcc's copy of a kernel's device "
               "variable.",
    .flags = {options},
    .run = run_uses,
};

static const command schema = {
    .name = "schema",
    .arguments = "",
    .summary = "Print the spec's JSON schema, for editors.",
    .run = run_schema,
};

static const command klgen = {
    .name = "klgen",
    .title = "turn CUDA kernels into typed C functions",
    .arguments = "[OPTION]... FILE...",
    .summary = "Write NAME.kl.h and NAME.kl.c for each spec (.yaml) or source (.cu). Embed the "
               "wisdom of each --wisdom, and cubins for each --arch.",
    .flags = {options},
    .run = run_generate,
    .subcommands =
        (const command *const[]){&intercept, &list, &init, &check, &explain, &uses, &schema, NULL},
};

int main(int argc, char **argv) {
    if (argc == 3 && kli_equal(argv[1], KLI_SERVE_OPTION))
        return kli_serve_compile(argv[2]);
    kli_compiling_program = "/proc/self/exe";
    if (argc > 1 && kli_equal(argv[1], intercept.name))
        take_variable_flags(&given, "NVCC_PREPEND_FLAGS");
    return run_command_line(&klgen, argc, argv);
}
