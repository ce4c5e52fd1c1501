/* A bar on a terminal, and plain lines anywhere else. */
#include <math.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "addons/common/clock.h"
#include "base/environment.h"
#include "tuner/tuner.h"

enum {
    BAR_WIDTH = 20,
    NUMBER_SIZE = 32,
    MOST_REJECTIONS = 3 /* that are shown */
};

/* Seconds. */
#define BAR_EVERY 0.1
#define LINE_EVERY 10.0

static bool has_bar;

static void print_duration(char text[NUMBER_SIZE], double milliseconds) {
    bool is_short = milliseconds < 1;
    snprintf(text, NUMBER_SIZE, "%.4g %s", is_short ? 1000 * milliseconds : milliseconds,
             is_short ? "us" : "ms");
}

const char *duration_text(double milliseconds) {
    char text[NUMBER_SIZE];
    print_duration(text, milliseconds);
    return FORMAT("%s", text);
}

void clear_progress(void) {
    if (has_bar)
        fputs("\r\033[K", stdout);
    has_bar = false;
    fflush(stdout);
}

void show_start(const tuner *t) {
    if (t->options->replay.strictness > 0 && isfinite(t->options->replay.strictness)) {
        printf("%s: the kernel as written does not repeat its bits, so variants may differ by "
               "1/%.0f of the tolerance\n",
               t->capture->label, t->options->replay.strictness);
        return;
    }
    bool is_exact;
    double size = search_size(t->search, &is_exact);
    size_t known = t->measurements.all.count;
    shard own = t->options->shard;
    printf("%s on %s: %s%.0f %s, %s search%s%s\n", t->capture->label, t->device.name,
           is_exact ? "" : "about ", size,
           t->capture->variants ? "automatic variants" : "configurations",
           search_strategy(t->search), known ? FORMAT(", %zu in the journal", known) : "",
           own.count > 1 ? FORMAT(", shard %zu/%zu", own.index, own.count) : "");
    fflush(stdout);
}

/* Whichever of the time, the evaluations and the space runs out first. */
static double seconds_left(const tuner *t, double now) {
    bool is_exact;
    double most = fmin(search_size(t->search, &is_exact), (double)t->options->evaluations);
    double done = (double)t->measurements.all.count;
    if (t->options->patience)
        most = fmin(most, done + (double)t->options->patience);
    double own = done - (double)t->measurements.resumed;
    return fmax(
        0, fmin(t->deadline - now, own > 0 ? (most - done) * (now - t->start) / own : INFINITY));
}

void show_progress(tuner *t, bool has_improved) {
    static const char *terminal;
    terminal = terminal ? terminal : kli_variable_read(&heap, KLI_TERM).text;
    bool draws =
        isatty(STDOUT_FILENO) && !t->options->is_one_of_many && !kli_equal(terminal, "dumb");
    double now = kli_seconds();
    if (now < fmax(t->shown_at, t->start) + (draws ? BAR_EVERY : has_improved ? 1 : LINE_EVERY))
        return;
    t->shown_at = now;
    const measurement *best = t->measurements.best;
    const measurement *of_default = measurements_find(t, &t->default_point);
    char time[NUMBER_SIZE] = "none";
    char default_time[NUMBER_SIZE] = "";
    if (best)
        print_duration(time, best->time);
    if (best && of_default && of_default->verdict == MEASURED)
        print_duration(default_time, of_default->time);
    double left = seconds_left(t, now);
    char line[160];
    snprintf(line, sizeof line, "%zu tried, best %s%s%s, %.0f:%02.0f left",
             t->measurements.all.count, time,
             !*default_time         ? ""
             : t->capture->variants ? ", as written "
                                    : ", default ",
             default_time, floor(ceil(left) / 60), fmod(ceil(left), 60));
    if (draws) {
        struct winsize window = {0};
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
        int filled = (int)(BAR_WIDTH * (now - t->start) / (now - t->start + left));
        int room = window.ws_col > BAR_WIDTH + 4 ? window.ws_col - BAR_WIDTH - 4 : (int)sizeof line;
        printf("\r[%-*.*s] %.*s\033[K", BAR_WIDTH, filled, "####################", room, line);
    } else {
        printf("%s: %s\n", t->capture->label, line);
    }
    has_bar = draws;
    fflush(stdout);
}

void show_settled(const tuner *t) {
    clear_progress();
    printf("%s: the search stops, since the last %zu tried gained less than 2%%%s\n",
           t->capture->label, t->options->patience,
           t->options->has_time ? "" : "; --time searches on");
    fflush(stdout);
}

void show_failures(const tuner *t) {
    static const char *const causes[VERDICT_COUNT] = {
        "",        "did not compile", "could not be launched",
        "faulted", "timed out",       "gave a wrong result"};
    const measurements *known = &t->measurements;
    clear_progress();
    for (verdict v = MEASURED + 1; v < VERDICT_COUNT; v++)
        if (known->counts[v])
            printf("%s: %zu of %zu %s, such as %.600s\n", t->capture->label, known->counts[v],
                   known->all.count,
                   v == WRONG && t->capture->variants ? "gave other bits" : causes[v],
                   known->first_reasons[v]);
    fflush(stdout);
    if (!known->counts[WRONG] || t->capture->variants)
        return;
    if (known->counts[WRONG] <= known->counts[MEASURED])
        report((place){.file = t->capture->path}, "warning",
               "a tunable changes the result, which is a bug in the kernel or its spec; those "
               "configurations are never used. 'kltune report' lists them, and "
               "KERNEL_LAUNCHER_CONFIG=\"%s: {...}\" runs one",
               t->capture->model->spec.name);
    else
        report((place){.file = t->capture->path}, "warning",
               "verification rejects most of the space (%zu of the %zu that ran); if the "
               "differences are large, check that the grid covers the problem ('grid_divisor'), "
               "also for the default; if they are only rounding, widen 'tolerance' in the spec, or "
               "give --atol or --rtol; for partial sums and the like, see 'scratch'",
               known->counts[WRONG], known->counts[WRONG] + known->counts[MEASURED]);
}

static bool has_sorted_input(const subject *s) {
    EACH (b, s->buffers)
        if (!b->has_changed && !b->is_sorted && b->samples->is_sorted)
            return true;
    return false;
}

void show_rejection(tuner *t, const point *p, const finding *f) {
    clear_progress();
    if (!t->capture->variants && t->rejections++ < MOST_REJECTIONS)
        report((place){0}, "warning",
               "%s: {%s} is rejected, since it differs from the default: %s%s%s", t->capture->label,
               point_text(t->capture->model, p), f->failure,
               t->rejections == 1 && has_sorted_input(&t->subject)
                   ? "; if it needs an input in order, list that in the spec's 'sorted'"
                   : "",
               t->rejections == MOST_REJECTIONS ? "; the journal has any further ones" : "");
}

void show_finding(const tuner *t, const point *p, const finding *f) {
    const char *label = t->capture->label;
    clear_progress();
    if (f->failure && t->capture->variants)
        report((place){0}, "note",
               "%s: {%s} faults at some made-up launches, so its record leaves them out. The "
               "smallest: %s",
               label, point_text(t->capture->model, p), f->failure);
    else if (f->failure)
        report((place){0}, "warning",
               "%s: {%s} differs from the default at some launches, which its record leaves out. "
               "Mend the kernel, or if it is not meant for them, say so in the spec's "
               "'restrictions'. The smallest: %s",
               label, point_text(t->capture->model, p), f->failure);
    if (f->unproven.count)
        report((place){0}, "note",
               "%s: no probe could vary %s, since the default then faulted or did not repeat its "
               "result, so the record requires the captured value; check the lengths in the spec's "
               "'buffers'",
               label, joined(&f->unproven, " or "));
    if (!t->capture->takes_other_values && !same_point(p, &t->default_point) &&
        !t->options->replay.no_verify)
        report((place){0}, "note",
               "%s: this capture is from Kernel Launcher or klgen 0.1, so the probes varied only "
               "its data%s",
               label,
               t->subject.pins.count ? "; capture it again for wisdom that serves other sizes"
                                     : "");
    if (f->condition && !kli_equal(f->condition, "true"))
        printf("%s: the record of {%s} requires %s\n", label, point_text(t->capture->model, p),
               f->condition);
    fflush(stdout);
}

void show_result(const tuner *t, const tune_result *result) {
    const char *label = t->capture->label;
    if (!t->capture->model->tunables.count)
        printf("%s: skipped, since it has no tunable\n", label);
    else if (result->was_skipped)
        printf("%s: skipped, since %s has it for %s; --force tunes it again\n", label,
               t->wisdom_path, t->device_name);
    else if (result->why_not)
        printf("%s: %s than the kernel as written, at %s; %zu tried in %.1f s%s\n", label,
               result->why_not, duration_text(result->time), t->measurements.all.count,
               kli_seconds() - t->start,
               t->measurements.counts[WRONG]
                   ? FORMAT(", of which %zu gave other bits", t->measurements.counts[WRONG])
                   : "");
    else
        printf("%s: {%s} takes %s (noise %.1f%%)%s%s%s; %zu tried in %.1f s%s; written to %s\n",
               label, result->config, duration_text(result->time), 100 * result->noise,
               kli_equal(t->device.location, "host") ? " on the CPU" : "",
               result->default_time > 0
                   ? FORMAT(", %.2fx as fast as %s", result->default_time / result->time,
                            t->capture->variants ? "the kernel as written" : "the default")
                   : "",
               result->fallback ? FORMAT("; other launches get {%s}", result->fallback) : "",
               t->measurements.all.count, kli_seconds() - t->start,
               t->probe_count ? FORMAT(", with %s in %.1f s", counted(t->probe_count, "probe"),
                                       t->probe_seconds)
                              : "",
               t->wisdom_path);
    fflush(stdout);
}
