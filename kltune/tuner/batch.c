#include "tuner/batch.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "addons/common/clock.h"
#include "addons/common/threads.h"
#include "kl/settings.h"
#include "tuner/share.h"

enum {
    MOST_DEVICES = 128
};

#define HEAVY_SHARE 0.25
#define LEAST_SECOND_TURN 4.0 /* seconds; the finals and the probes are made again */

/* A launcher may have bound this rank to its share of the cores already. */
static size_t own_cores(size_t tuners_on_node) {
    size_t allowed = kli_core_count();
    size_t share = ((size_t)sysconf(_SC_NPROCESSORS_ONLN) + tuners_on_node - 1) / tuners_on_node;
    return allowed < share ? allowed : share;
}

static void check_scratch_names(const capture *c, const tune_options *options) {
    EACH (name, options->replay.scratch) {
        bool is_known = false;
        EACH (a, c->buffers)
            is_known |= kli_equal((*a)->name, *name);
        if (!is_known)
            report((place){.file = c->path}, "warning",
                   "--scratch names '%s', which is not a buffer of this kernel", *name);
    }
}

static double seconds_for(const batch *items, size_t index, shard own, double seconds,
                          double spent) {
    double claims = 0;
    for (size_t i = index; i < items->count; i++)
        claims += shard_takes(own, i, items->count, &(shard){0}) ? items->items[i].weight : 0;
    return claims > 0 ? (seconds - spent) * items->items[index].weight / claims : seconds;
}

static bool tune_item(batch_item *item, const tune_options *options, double seconds) {
    capture *c;
    tune_result result;
    kl_status status = read_capture(item->path, options->data_folder, &c);
    if (status == KL_OK) {
        check_scratch_names(c, options);
        status = tune_all(c, options, item->varied, seconds, &result);
    }
    if (status == KL_OK)
        item->result = result;
    else
        report((place){0}, "error", "%s", kl_last_error());
    return status == KL_OK;
}

/* A gain in a light kernel is worth less search. */
static size_t patience_for(const batch *items, const batch_item *item) {
    double total = 0;
    EACH (other, *items)
        total += other->weight;
    return (size_t)ceil(USUAL_PATIENCE * fmin(1, sqrt(item->weight / total / HEAVY_SHARE)));
}

typedef LIST(batch_item *) item_list;

/* What the searches that settled have left goes to those that had not. Their journals resume. */
static bool tune_further(item_list unfinished, tune_options options, double deadline) {
    bool is_good = true;
    double claims = 0;
    EACH (item, unfinished)
        claims += (*item)->weight;
    options.conflict = "combine";
    options.shard = (shard){0, 1};
    size_t patience = options.patience;
    EACH (item, unfinished) {
        double seconds = (deadline - kli_seconds()) * (*item)->weight / claims;
        claims -= (*item)->weight;
        options.patience = item == &LAST(unfinished) ? patience : USUAL_PATIENCE;
        if (seconds >= LEAST_SECOND_TURN && !is_interrupted())
            is_good &= tune_item(*item, &options, seconds);
    }
    return is_good;
}

static bool tune_share(const batch *items, tune_options options, placement where) {
    const shard own = where.shard;
    bool is_good = true;
    options.is_one_of_many = own.count > 1;
    catch_interrupts();
    double start = kli_seconds();
    share work = share_open(items, &options, where);
    item_list unfinished = {0};
    for (size_t i; share_next(&work, &i, &options.shard);) {
        batch_item *item = &items->items[i];
        double spent = kli_seconds() - start;
        double seconds = seconds_for(items, i, own, options.time, spent);
        bool others_want_time = unfinished.count || seconds < (1 - 1e-9) * (options.time - spent);
        tune_options its = options;
        if (item->weight > 0 && (options.patience || (options.has_time && others_want_time)))
            its.patience = patience_for(items, item);
        is_good &= tune_item(item, &its, seconds);
        if (item->weight > 0 && item->result.was_cut_short && options.shard.count == 1)
            PUSH(unfinished, item);
    }
    is_good &= tune_further(unfinished, options, start + options.time);
    return is_good && !is_interrupted();
}

static void count_devices(int socket, void *unused) {
    (void)unused;
    const kli_backend *backend;
    int count;
    if (kli_find_backend(KL_LOCATION_DEFAULT, &backend) != KL_OK ||
        backend->count_devices(&count) != KL_OK)
        count = 1;
    send_bytes(socket, &count, sizeof count);
}

typedef LIST(int) device_list;

static device_list read_devices(const char *text) {
    device_list devices = {0};
    if (kli_equal(text, "all")) {
        child probe;
        int count = 1;
        child_start(&probe, count_devices, NULL);
        receive_bytes(probe.socket, &count, sizeof count);
        child_stop(&probe);
        for (int device = 0; device < count && device < MOST_DEVICES; device++)
            PUSH(devices, device);
        return devices;
    }
    for (char *end = (char *)text; kli_is_digit(*end); end++) {
        long device = strtol(end, &end, 10);
        if (device >= MOST_DEVICES || devices.count == MOST_DEVICES)
            break;
        PUSH(devices, (int)device);
        if (!*end)
            return devices;
        if (*end != ',')
            break;
    }
    WRONG_CALL("--devices takes 'all' or numbers such as 0,1,3; not '%s'", text);
}

/* Each device gets a tuner of its own, as if it were a rank. */
static bool tune_on_each(const batch *items, tune_options options, placement where,
                         const device_list *devices) {
    pid_t tuners[MOST_DEVICES];
    catch_interrupts();
    fflush(NULL);
    for (size_t i = 0; i < devices->count; i++) {
        pid_t pid = tuners[i] = fork();
        if (pid < 0)
            FATAL((place){0}, "cannot start a process: %s", strerror(errno));
        if (pid > 0)
            continue;
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        options.replay.device = devices->items[i];
        where.source = FORMAT("%s--devices %s", where.source ? FORMAT("%s, ", where.source) : "",
                              options.devices);
        where.shard =
            (shard){where.shard.index * devices->count + i, where.shard.count * devices->count};
        bool is_good = tune_share(items, options, where);
        fflush(NULL);
        _exit(!is_good);
    }
    bool is_good = true;
    for (size_t i = 0; i < devices->count; i++)
        is_good &= await_process(tuners[i]) == 0;
    return is_good;
}

/* Sets the options to the first. */
static device_list choose_devices(tune_options *options, placement where) {
    device_list devices = {0};
    if (options->devices)
        devices = read_devices(options->devices);
    else
        PUSH(devices, (int)(where.local_index % MOST_DEVICES));
    options->replay.wraps = !options->devices;
    options->replay.device = devices.items ? devices.items[0] : 0;
    return devices;
}

kl_status find_first_device(const tune_options *given, placement where, kli_device *device) {
    tune_options options = *given;
    choose_devices(&options, where);
    return worker_find_device(&options.replay, device);
}

void forget_applications_settings(void) {
    kl_configure_capture(NULL);
    kl_configure_capture_force(NULL);
    kl_configure_profile(NULL);
    kl_configure_strict(false);
}

bool tune_batch(const batch *items, const tune_options *given, placement where) {
    forget_applications_settings();
    tune_options options = *given;
    device_list devices = choose_devices(&options, where);
    if (!options.jobs && devices.count)
        options.jobs = (own_cores(where.local_count) + devices.count - 1) / devices.count;
    return devices.count > 1 ? tune_on_each(items, options, where, &devices)
                             : tune_share(items, options, where);
}
