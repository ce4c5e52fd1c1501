/* Tunes a program's kernels, which share the time. A tuner mostly waits, for one compile or for its
 * worker to start, so several work on each device and take turns to measure. */
#include <math.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "addons/common/clock.h"
#include "tuner/batch.h"
#include "tuner/launcher.h"

enum {
    MOST_PER_DEVICE = 4,
    JOBS_PER_TUNER = 4,
    COPIES_ON_DEVICE = 10 /* of a capture's buffers, for replays and probes */
};

#define HEAVY_SHARE 0.25
#define LEAST_SECOND_TURN 4.0 /* seconds; the finals and the probes are made again */

/* One pass over some items, which the tuners take from a queue. */
typedef struct pass {
    LIST(batch_item *) items;
    atomic_size_t *next;
    tune_options options;
    device_list devices;
    size_t tuners;
    double deadline, total_weight;
    bool is_second;
} pass;

static double seconds_for(const pass *p, size_t index, double left) {
    double claims = 0;
    for (size_t i = index; i < p->items.count; i++)
        claims += p->items.items[i]->weight;
    return claims > 0 ? left * fmin(1, (double)p->tuners * p->items.items[index]->weight / claims)
                      : left;
}

/* A gain in a light kernel is worth less search. With --time, the last uses what is left. */
static size_t patience_for(const pass *p, size_t index, bool has_all_the_time) {
    bool others_want_time = !has_all_the_time;
    for (size_t i = 0; i < index && !p->is_second; i++)
        others_want_time |= p->items.items[i]->result.was_cut_short;
    if (!p->options.patience && !(p->options.has_time && others_want_time))
        return 0;
    double share = p->is_second ? 1 : p->items.items[index]->weight / p->total_weight;
    return (size_t)ceil(USUAL_PATIENCE * fmin(1, sqrt(share / HEAVY_SHARE)));
}

static bool serve_queue(size_t tuner, const void *user) {
    const pass *p = user;
    bool is_good = true;
    for (size_t i; (i = (*p->next)++) < p->items.count && !is_interrupted();) {
        double left = p->deadline - kli_seconds();
        double seconds = seconds_for(p, i, left);
        tune_options own = p->options;
        own.replay.device = p->devices.items[tuner % p->devices.count];
        own.patience = patience_for(p, i, seconds >= left);
        if (p->is_second ? seconds >= LEAST_SECOND_TURN : left > 0 || i < p->tuners)
            is_good &= tune_item(p->items.items[i], &own, seconds);
    }
    return is_good && !is_interrupted();
}

static bool run_pass(pass p) {
    *p.next = 0;
    p.tuners = MIN(p.tuners, p.items.count);
    size_t per_device = (p.tuners + p.devices.count - 1) / p.devices.count;
    p.options.is_one_of_many = p.tuners > 1;
    p.options.replay.expects_company = per_device > 1;
    /* About half of them compile at any moment. */
    if (per_device > 2)
        p.options.jobs = 2 * p.options.jobs / per_device;
    return p.tuners > 1 ? in_processes(p.tuners, serve_queue, &p) : serve_queue(0, &p);
}

typedef struct need {
    const replay_options *options;
    size_t bytes, tuners;
} need;

static void count_fitting(int socket, void *user) {
    const need *n = user;
    replay r;
    size_t count = 0;
    void *memory;
    if (replay_open(&r, NULL, n->options) == KL_OK)
        while (count < n->tuners && r.backend->allocate(&memory, n->bytes) == KL_OK)
            count++;
    send_bytes(socket, &count, sizeof count);
}

static size_t tuners_per_device(const batch *items, const tune_options *options) {
    need n = {&options->replay, 1,
              MIN(MIN(options->jobs / JOBS_PER_TUNER, MOST_PER_DEVICE), items->count)};
    if (n.tuners < 2)
        return 1;
    EACH (item, *items) {
        capture *c;
        size_t bytes = 0;
        if (read_capture(item->path, options->data_folder, &c) == KL_OK)
            EACH (each, c->regions)
                bytes += COPIES_ON_DEVICE * each->size;
        n.bytes = MAX(n.bytes, bytes);
    }
    child trial;
    size_t count = 0;
    child_start(&trial, count_fitting, &n);
    receive_bytes(trial.socket, &count, sizeof count);
    child_stop(&trial);
    return MAX(count, 1);
}

bool tune_weighted(const batch *items, const tune_options *options) {
    pass p = {.options = *options, .deadline = kli_seconds() + options->time};
    p.devices = settle_devices(&p.options, place_alone());
    /* With a device or more for each, none needs to share its time. */
    if (p.devices.count > 1 && p.devices.count >= items->count)
        return tune_batch(items, options, place_alone());
    p.options.shard = (shard){0, 1};
    p.tuners = p.devices.count * tuners_per_device(items, &p.options);
    p.next = mmap(NULL, sizeof *p.next, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (p.next == MAP_FAILED)
        out_of_memory();
    EACH (item, *items) {
        PUSH(p.items, item);
        p.total_weight += item->weight;
    }
    bool is_good = run_pass(p);

    /* What the searches that settled have left goes to those that had not. Their journals resume.
     */
    p.items.count = 0;
    EACH (item, *items)
        if (item->result.was_cut_short)
            PUSH(p.items, item);
    p.is_second = true;
    p.options.conflict = "combine";
    is_good &= run_pass(p);

    /* What --time still leaves goes back to the heaviest that settled. */
    p.items.count = 0;
    EACH (item, *items)
        if (options->has_time && item->result.has_settled && p.items.count < p.tuners)
            PUSH(p.items, item);
    p.options.has_time = false;
    return run_pass(p) && is_good;
}
