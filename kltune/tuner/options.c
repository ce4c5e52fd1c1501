#include "tuner/options.h"

#include "base/file.h"
#include "search/search.h"
#include "store/journal.h"

enum {
    DEFAULT_SECONDS = 600,
    DEFAULT_ITERATIONS = 7,
    MOST_JOBS = 1024
};

kli_strings read_tune_options(int argc, char **argv, const flag *more, const char *usage,
                              tune_options *o) {
    *o = (tune_options){.output = ".",
                        .strategy = "auto",
                        .conflict = "ignore",
                        .time = DEFAULT_SECONDS,
                        .evaluations = SIZE_MAX,
                        .iterations = DEFAULT_ITERATIONS,
                        .replay.tolerance = {-1, -1},
                        .shard = {0, 1}};
    const flag shared[] = {
        {"output", 'o', FLAG_TEXT, &o->output, NULL},
        {"time", 't', FLAG_DURATION, &o->time, NULL},
        {"evaluations", 'n', FLAG_COUNT, &o->evaluations, NULL},
        {"strategy", 's', FLAG_CHOICE, &o->strategy, STRATEGY_NAMES},
        {"seed", 0, FLAG_NUMBER, &o->seed, NULL},
        {"conflict", 'c', FLAG_CHOICE, &o->conflict, "ignore overwrite combine"},
        {"force", 'f', FLAG_WORD, &o->conflict, "overwrite"},
        {"combine", 'a', FLAG_WORD, &o->conflict, "combine"},
        {"journals", 0, FLAG_TEXT, &o->journals, NULL},

        {"iterations", 'i', FLAG_COUNT, &o->iterations, NULL},
        {"flush-l2", 0, FLAG_SWITCH, &o->replay.flush_l2, NULL},
        {"timeout", 0, FLAG_DURATION, &o->timeout, NULL},
        {"atol", 0, FLAG_REAL, &o->replay.tolerance.atol, NULL},
        {"tolerance", 0, FLAG_REAL, &o->replay.tolerance.atol, NULL},
        {"rtol", 0, FLAG_REAL, &o->replay.tolerance.rtol, NULL},
        {"scratch", 0, FLAG_TEXTS, &o->replay.scratch, NULL},
        {"no-verify", 0, FLAG_SWITCH, &o->replay.no_verify, NULL},
        {"jobs", 'j', FLAG_COUNT, &o->jobs, NULL},
        {"no-pch", 0, FLAG_SWITCH, &o->no_pch, NULL},
        {"devices", 0, FLAG_TEXT, &o->devices, NULL},
    };
    LIST(flag) flags = {0};
    for (size_t i = 0; i < KLI_COUNT(shared); i++)
        PUSH(flags, shared[i]);
    for (; more && more->name; more++)
        PUSH(flags, *more);
    kli_strings rest = read_flags(argc, argv, flags.items, usage);
    if (o->jobs > MOST_JOBS)
        WRONG_CALL("--jobs is past the limit of %d", MOST_JOBS);
    if (!o->journals)
        o->journals =
            path_in(kli_has_extension(o->output, ".wisdom") ? folder_of(o->output) : o->output,
                    JOURNAL_FOLDER);
    return rest;
}
