/* The search of the automatic tunables, which follows that of the spec's own. */
#include <math.h>
#include <sys/param.h>

#include "addons/common/clock.h"
#include "tuner/tuner.h"

enum {
    EVALUATIONS_PER_JOB = 10,
    MOST_EVALUATIONS = 200,
    LEAST_PATIENCE = 20
};

#define OWN_SHARE 0.75 /* of the time */

static const double strictnesses[] = {INFINITY, 512, 64, 8, 1};

static bool is_captured_config(const capture *c, const kli_value *config) {
    for (size_t i = 0; i < c->model->tunables.count; i++)
        if (!c->config || !kli_value_equal(c->config[i], config[i]))
            return false;
    return true;
}

/* The very bits, unless the kernel as written does not repeat them. Then it is the narrowest
 * tolerance that the kernel itself meets. A capture from another device may have other bits. */
static kl_status tune_strictly(capture *c, tune_options options, double deadline,
                               tune_result *result) {
    for (size_t step = 0;; step += c->doubts_reference, c->doubts_reference = true) {
        options.replay.strictness = strictnesses[step];
        kl_status status = tune(c, &options, deadline - kli_seconds(), result);
        if (!result->is_unsteady || step + 1 == KLI_COUNT(strictnesses))
            return status;
    }
}

/* The bits to match are those of nvcc's build, which only the capture has. */
static kl_status tune_against_nvcc(capture *c, tune_options options, double deadline,
                                   tune_result *result) {
    options.replay.strictness = INFINITY;
    kl_status status = tune(c, &options, deadline - kli_seconds(), result);
    if (!result->is_unsteady)
        return status;
    capture against_itself = *c;
    against_itself.doubts_reference = true;
    if (repeats_itself(&against_itself, &options))
        return KLI_FAIL(KL_ERROR_UNSUPPORTED,
                        "%s: kltune's build of the kernel gives other results than nvcc's; check "
                        "that klgen gets the same flags as nvcc",
                        c->path);
    for (size_t step = 1; step < KLI_COUNT(strictnesses) && result->is_unsteady; step++) {
        options.replay.strictness = strictnesses[step];
        status = tune(c, &options, deadline - kli_seconds(), result);
    }
    return status;
}

kl_status tune_all(const capture *c, const tune_options *options, kli_strings varied,
                   double seconds, tune_result *result) {
    bool has_own = c->model->tunables.count > 0;
    if (!has_variants(c) || options->replay.no_verify || options->shard.index)
        return tune(c, options, seconds, result);
    double deadline = kli_seconds() + seconds;
    *result = (tune_result){0};
    KLI_TRY(has_own ? tune(c, options, OWN_SHARE * seconds, result) : KL_OK);
    if (result->was_skipped || result->evaluations >= options->evaluations)
        return KL_OK;
    if (has_own && kli_seconds() > deadline) {
        printf("%s: no time is left for the automatic variants\n", c->label);
        fflush(stdout);
        result->was_cut_short = true;
        return KL_OK;
    }

    variants *v = NEW(variants, 1);
    *v = (variants){.own_condition = result->condition,
                    .own_time = result->time,
                    .varied = varied,
                    .follows_own = has_own};
    capture *wrapped = with_variants(c, result->values, v);
    wrapped->doubts_reference = !is_captured_config(c, result->values);
    tune_options own = *options;
    own.evaluations = MIN(options->evaluations - result->evaluations,
                          MIN(EVALUATIONS_PER_JOB * MAX(options->jobs, 2), MOST_EVALUATIONS));
    /* They begin with the most promising, and are few in kind. */
    own.patience = options->patience ? MAX(options->patience / 3, LEAST_PATIENCE) : 0;
    own.shard = (shard){0, 1};
    own.journals = path_in(options->journals, AUTOMATIC_FOLDER);
    own.no_pch = true;
    own.renews = false;
    tune_result found = {0};
    bool is_nvccs =
        json_is_true(json_object_get(c->json, "intercepted")) && !wrapped->doubts_reference;
    kl_status status =
        (is_nvccs ? tune_against_nvcc : tune_strictly)(wrapped, own, deadline, &found);
    if (status == KL_ERROR_UNSUPPORTED || (status != KL_OK && has_own && !is_interrupted())) {
        report((place){0}, "note", "the automatic tunables are skipped: %s", kl_last_error());
        result->why_not = has_own ? NULL : "cannot be wrapped";
        return KL_OK;
    }
    if (!has_own) {
        *result = found;
    } else if (status == KL_OK && !found.why_not) {
        result->time *= found.time / found.default_time;
        result->has_condition = found.has_condition;
        result->is_within_noise &= found.is_within_noise;
    }
    result->was_cut_short |= found.was_cut_short;
    return status;
}
