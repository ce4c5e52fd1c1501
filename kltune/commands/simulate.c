/* kltune simulate: scores a strategy on recorded spaces. */
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "commands/commands.h"
#include "flags.h"
#include "search/recording.h"

enum {
    USUAL_EVALUATIONS = 100
};

typedef struct plan {
    const char *strategy;
    size_t evaluations, seeds, jobs;
    bool stops_itself;
} plan;

typedef struct tally {
    double fractions, cpu_ms;
    size_t runs, suggestions;
} tally;

static double cpu_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* Keeps `jobs` proposals in the ring `flying`, and reports the oldest first. */
static tally run_once(const recording *r, const plan *p, uint64_t seed, point *flying) {
    double start = cpu_ms(), best = INFINITY;
    search *s = search_create(&r->space, p->strategy, p->evaluations, seed);
    size_t proposed = 0;
    for (size_t done = 0;; done++) {
        while (proposed < least(p->evaluations, done + p->jobs) &&
               !(p->stops_itself && search_has_settled(s, USUAL_PATIENCE)) &&
               search_propose(s, &flying[proposed % p->jobs]))
            proposed++;
        if (done == proposed)
            break;
        const trial *row = history_find(&r->rows, &flying[done % p->jobs]);
        search_report(s, &row->point, row->time);
        best = fmin(best, row->time);
    }
    search_destroy(s);
    return (tally){r->best_time / best, cpu_ms() - start, 1, proposed};
}

static void add(tally *sum, tally t) {
    *sum = (tally){sum->fractions + t.fractions, sum->cpu_ms + t.cpu_ms, sum->runs + t.runs,
                   sum->suggestions + t.suggestions};
}

static double mean_fraction(tally t) {
    return t.fractions / (double)t.runs;
}

static double mean_cpu_ms(tally t) {
    return t.cpu_ms / (double)(t.suggestions ? t.suggestions : 1);
}

static double mean_evaluations(tally t) {
    return (double)t.suggestions / (double)t.runs;
}

static tally run_seeds(const recording *r, const plan *p) {
    point *flying = NEW(point, least(p->jobs, r->row_count + 1));
    tally sum = {0};
    for (size_t seed = 0; seed < p->seeds; seed++)
        add(&sum, run_once(r, p, seed, flying));
    return sum;
}

static void print_row(tally t, const char *name) {
    printf("%10.4f  %11.0f  %19.3f  %s\n", mean_fraction(t), mean_evaluations(t), mean_cpu_ms(t),
           name);
}

static void print_json(const plan *p, tally t) {
    json_t *object = must(json_pack(
        "{sf sf sf ss sI sI sI}", "mean_fraction_of_optimum", mean_fraction(t), "mean_evaluations",
        mean_evaluations(t), "cpu_ms_per_suggestion", mean_cpu_ms(t), "strategy", p->strategy,
        "evaluations", (json_int_t)least(p->evaluations, INT64_MAX), "seeds", (json_int_t)p->seeds,
        "jobs", (json_int_t)p->jobs));
    json_dumpf(object, stdout, JSON_REAL_PRECISION(9));
    putchar('\n');
    json_decref(object);
}

static plan given = {.strategy = "auto", .seeds = 20, .jobs = 1};
static bool as_json;

static const flag options[] = {
    {"evaluations", 0, "N", FLAG_COUNT, &given.evaluations,
     .help = "configurations that one search may try (default: 100)"},
    {"until-settled", 0, NULL, FLAG_SWITCH, &given.stops_itself,
     .help = "stop as kltune does without --time; --evaluations then has no default"},
    {"seeds", 0, "K", FLAG_COUNT, &given.seeds,
     .help = "searches of each space, with seeds 0 to K-1 (default: 20)"},
    {"strategy", 0, "NAME", FLAG_CHOICE, &given.strategy, .words = STRATEGY_NAMES,
     .help = "auto (the default), bayes, random, exhaustive or block"},
    {"jobs", 'j', "N", FLAG_COUNT, &given.jobs,
     .help = "simulate this many configurations compiling at once (default: 1)"},
    {"json", 0, NULL, FLAG_SWITCH, &as_json, .help = "print one JSON object"},
    {0},
};

static int simulate(kli_strings paths) {
    if (!paths.count)
        WRONG_CALL("simulate needs a recorded space");
    if (!given.evaluations)
        given.evaluations = given.stops_itself ? SIZE_MAX : USUAL_EVALUATIONS;
    const recording **spaces = NEW(const recording *, paths.count);
    for (size_t i = 0; i < paths.count; i++)
        spaces[i] = read_recording(paths.items[i]);
    if (!as_json)
        puts("of optimum  evaluations  CPU ms a suggestion  space");
    tally total = {0};
    for (size_t i = 0; i < paths.count; i++) {
        tally t = run_seeds(spaces[i], &given);
        if (!given.stops_itself &&
            t.suggestions < t.runs * least(given.evaluations, spaces[i]->row_count))
            report((place){.file = paths.items[i]}, "warning",
                   "so few combinations of its values have a row that the search gave up early");
        if (!as_json)
            print_row(t, paths.items[i]);
        add(&total, t);
    }
    if (as_json)
        print_json(&given, total);
    else if (paths.count > 1)
        print_row(total, "(mean)");
    return 0;
}

const command simulate_command = {
    .name = "simulate",
    .arguments = "[OPTION]... SPACE.csv[.gz]...",
    .summary = "Run a search on recorded spaces, with no GPU, and print how close it came.",
    .details = "The score is the best time in the space over the best time found, averaged over "
               "seeds and then spaces.\nA space has a header and a row for each valid "
               "configuration: the parameters, then time_ms, which is empty if the configuration "
               "failed. Later columns are ignored.",
    .flags = {options},
    .run = simulate,
    .has_own_page = true,
};
