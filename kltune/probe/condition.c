#include "probe/condition.h"

#include <math.h>

#include "search/common.h"

enum {
    MOST_PAIRED = 12,
    LARGEST_MODULUS = 1 << 14,
    FLAG_BITS = 8,
    CHANCE_SHARE = 4,
    LONGEST_CHAIN = 32, /* of && without brackets, since expressions have a limit on their depth */
    /* What a term costs, in passed probes that it may exclude to save another term. */
    PLAIN = 4,
    UNUSUAL = 8
};

typedef struct option {
    term term;
    double cost;
    bool *excludes; /* each probe */
} option;

typedef struct finder {
    kli_arena arena;
    const setting *in;
    const probes *evidence;
    KLI_LIST(option) options;
} finder;

static bool holds(const setting *in, const term *t, const launch *l) {
    kli_env env = launch_env(l, in->device, NULL);
    bool result;
    return kli_eval_condition(t->expr, &env, &result) == KL_OK && result;
}

/* By the evaluator that the application has, so that both mean the same. */
static bool read_term(const setting *in, const char *text, size_t first, size_t second, term *t) {
    *t = (term){text, .knobs = {first, second}};
    return kli_model_expression(&heap, in->subject->model, "requires", text, KLI_BEFORE_BLOCK,
                                &t->expr, &(kli_blame){0}) == KL_OK &&
           holds(in, t, in->captured);
}

static void offer(finder *f, const char *text, size_t first, size_t second, double cost) {
    option o = {.cost = cost};
    if (!read_term(f->in, text, first, second, &o.term))
        return;
    o.excludes = NEW_IN(&f->arena, bool, f->evidence->count);
    size_t failed = 0;
    size_t excluded = 0;
    for (size_t i = 0; i < f->evidence->count; i++) {
        o.excludes[i] = !holds(f->in, &o.term, &f->evidence->items[i]->launch);
        failed += o.excludes[i] && f->evidence->items[i]->result == FAILED;
        excluded += o.excludes[i];
    }
    /* Where most of what a term excludes has passed, it fits the failures by chance. */
    if (failed &&
        (CHANCE_SHARE * failed >= excluded || text == f->in->subject->knobs.items[first].pin))
        PUSH_IN(&f->arena, f->options, o);
}

/* A bound lies on a value that passed, never in the gap before one that failed. */
static void offer_bounds(finder *f, size_t index) {
    const knob *k = &f->in->subject->knobs.items[index];
    table seen = {0};
    EACH (failure, *f->evidence) {
        double failed = (*failure)->launch.values[index];
        double bound = k->captured;
        if ((*failure)->result != FAILED || failed == bound)
            continue;
        EACH (p, *f->evidence) {
            double value = (*p)->launch.values[index];
            if ((*p)->result == PASSED && (value - bound) * (failed - value) > 0)
                bound = value;
        }
        const char *text = FORMAT("%s %s %.0f", k->name, failed > bound ? "<=" : ">=", bound);
        void **slot = table_at(&seen, text, strlen(text));
        if (!*slot)
            offer(f, *slot = (void *)text, index, index, PLAIN + 0.5);
    }
}

/* The strictest come first, and win where the probes tell no difference. */
static void offer_for_whole(finder *f, size_t index) {
    const knob *k = &f->in->subject->knobs.items[index];
    for (int modulus = LARGEST_MODULUS; modulus > 1; modulus--)
        if (fmod(k->captured, modulus) == 0 && (k->captured != 0 || modulus <= 64))
            offer(f, FORMAT("%s %% %d == 0", k->name, modulus), index, index, PLAIN);
    offer_bounds(f, index);
    numbers steps = steps_for(f->in->tiling, k);
    EACH (step, steps)
        offer(f, FORMAT("%s %% %.0f == %.0f", k->name, *step, fmod(k->captured, *step)), index,
              index, UNUSUAL);
    for (int bit = 1; bit < 1 << (k->is_size ? 1 : FLAG_BITS); bit *= 2) {
        offer(f, FORMAT("(%s & %d) == 0", k->name, bit), index, index, UNUSUAL);
        offer(f, FORMAT("(%s & %d) != 0", k->name, bit), index, index, UNUSUAL);
    }
}

static void offer_for_one(finder *f, size_t index) {
    const knob *k = &f->in->subject->knobs.items[index];
    offer(f, k->pin, index, index, PLAIN);
    if (k->kind == WHOLE)
        offer_for_whole(f, index);
    for (int alignment = 256; k->kind == ALIGNMENT && alignment; alignment /= 2) {
        offer(f, FORMAT("%s >= %d", k->name, alignment), index, index, PLAIN);
        offer(f, FORMAT("%s == %d", k->name, alignment), index, index, UNUSUAL);
    }
    static const char *const signs[] = {"> 0", "< 0", ">= 0", "<= 0", "!= 0"};
    for (size_t i = 0; (k->kind == WHOLE || k->kind == REAL) && i < KLI_COUNT(signs); i++)
        offer(f, FORMAT("%s %s", k->name, signs[i]), index, index, PLAIN + 1);
}

static void offer_for_two(finder *f, size_t first, size_t second) {
    const knob *a = &f->in->subject->knobs.items[first];
    const knob *b = &f->in->subject->knobs.items[second];
    if (first < second)
        offer(f, FORMAT("%s == %s", a->name, b->name), first, second, PLAIN + 1);
    offer(f, FORMAT("%s <= %s", a->name, b->name), first, second, PLAIN + 1);
    offer(f, FORMAT("%s %% %s == 0", a->name, b->name), first, second, UNUSUAL);
    numbers steps = steps_for(f->in->tiling, a);
    EACH (step, steps)
        if (first < second && a->is_size && b->is_size)
            offer(f, FORMAT("%s * %s %% %.0f == 0", a->name, b->name, *step), first, second,
                  UNUSUAL);
}

static void list_options(finder *f) {
    const subject *s = f->in->subject;
    size_t paired[MOST_PAIRED];
    size_t count = 0;
    for (size_t i = 0; i < s->knobs.count; i++) {
        bool is_suspect = false;
        EACH (p, *f->evidence)
            is_suspect |= (*p)->result == FAILED && (*p)->launch.values[i] != s->captured[i];
        if (!is_suspect || !s->knobs.items[i].is_named)
            continue;
        offer_for_one(f, i);
        if (s->knobs.items[i].kind == WHOLE && count < MOST_PAIRED)
            paired[count++] = i;
    }
    for (size_t i = 0; i < count * count; i++)
        if (i / count != i % count)
            offer_for_two(f, paired[i / count], paired[i % count]);
}

/* Options, with the probes that they exclude together. */
typedef struct choice {
    KLI_LIST(const option *) options;
    double cost; /* theirs, and the passed probes among those; INFINITY if a failure is let in */
} choice;

static bool is_excluded(const choice *c, size_t probe_index, const option *without) {
    EACH (o, c->options)
        if (*o != without && (*o)->excludes[probe_index])
            return true;
    return false;
}

static double cost_without(const finder *f, const choice *c, const option *without) {
    double cost = 0;
    EACH (o, c->options)
        cost += *o == without ? 0 : (*o)->cost;
    for (size_t i = 0; i < f->evidence->count; i++) {
        bool is_out = is_excluded(c, i, without);
        if (f->evidence->items[i]->result == FAILED && !is_out)
            return INFINITY;
        cost += f->evidence->items[i]->result == PASSED && is_out;
    }
    return cost;
}

/* The one that excludes the most failures that are left, for the least. */
static const option *best_addition(const finder *f, const choice *c) {
    const option *best = NULL;
    double best_worth = 0;
    bool *is_out = NEW_IN((kli_arena *)&f->arena, bool, f->evidence->count);
    for (size_t i = 0; i < f->evidence->count; i++)
        is_out[i] = is_excluded(c, i, NULL);
    EACH (o, f->options) {
        double gain = 0;
        double cost = o->cost;
        for (size_t i = 0; i < f->evidence->count; i++) {
            gain += o->excludes[i] && !is_out[i] && f->evidence->items[i]->result == FAILED;
            cost += o->excludes[i] && !is_out[i] && f->evidence->items[i]->result == PASSED;
        }
        if (gain / cost > best_worth) {
            best = o;
            best_worth = gain / cost;
        }
    }
    return best;
}

/* Adds to `first`, which may be NULL, until all failures are out. Then drops what is spare. */
static choice complete(finder *f, const option *first) {
    choice c = {0};
    for (const option *o = first ? first : best_addition(f, &c); o; o = best_addition(f, &c))
        PUSH_IN(&f->arena, c.options, o);
    for (size_t i = c.options.count; i-- > 0;)
        if (isfinite(cost_without(f, &c, c.options.items[i])))
            memmove(&c.options.items[i], &c.options.items[i + 1],
                    (--c.options.count - i) * sizeof(const option *));
    c.cost = cost_without(f, &c, NULL);
    return c;
}

bool find_condition(const setting *in, const probes *evidence, terms *found) {
    finder f = {.in = in, .evidence = evidence};
    list_options(&f);
    choice best = {.cost = INFINITY};
    EACH (o, f.options) {
        const option *alone = o;
        double cost = cost_without(&f, &(choice){.options = {&alone, 1, 0}}, NULL);
        if (cost < best.cost)
            best = complete(&f, o);
    }
    choice several = complete(&f, NULL);
    best = several.cost < best.cost ? several : best;
    *found = (terms){0};
    EACH (o, best.options)
        PUSH(*found, (*o)->term);
    kli_arena_free(&f.arena);
    return isfinite(best.cost);
}

terms captured_values(const setting *in) {
    terms all = {0};
    for (size_t i = 0; i < in->subject->knobs.count; i++) {
        const knob *k = &in->subject->knobs.items[i];
        term t;
        if (k->is_named && read_term(in, k->pin, i, i, &t))
            PUSH(all, t);
    }
    return all;
}

const term *broken_term(const setting *in, const terms *all, const launch *l) {
    EACH (t, *all)
        if (!holds(in, t, l))
            return t;
    return NULL;
}

const char *condition_text(const kli_strings *texts) {
    if (texts->count <= LONGEST_CHAIN)
        return joined(texts, " && ");
    kli_strings groups = {0};
    for (size_t i = 0; i < texts->count; i += LONGEST_CHAIN)
        PUSH(groups,
             FORMAT("(%s)", joined(&(kli_strings){texts->items + i,
                                                  least(LONGEST_CHAIN, texts->count - i), 0},
                                   " && ")));
    return condition_text(&groups);
}
