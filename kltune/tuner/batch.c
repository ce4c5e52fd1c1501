#include "tuner/batch.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "addons/common/threads.h"
#include "kl/settings.h"
#include "tuner/share.h"

enum {
    MOST_DEVICES = 128
};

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

bool tune_item(batch_item *item, const tune_options *options, double seconds) {
    capture *c;
    tune_result result;
    item->was_begun = true;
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

static bool tune_share(const batch *items, tune_options options, placement where) {
    bool is_good = true;
    options.is_one_of_many = where.shard.count > 1;
    catch_interrupts();
    share work = share_open(items, &options, where);
    for (size_t i; share_next(&work, &i, &options.shard);)
        is_good &= tune_item(&items->items[i], &options, options.time);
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

bool in_processes(size_t count, bool (*work)(size_t index, const void *user), const void *user) {
    LIST(pid_t) tuners = {0};
    catch_interrupts();
    fflush(NULL);
    for (size_t i = 0; i < count; i++) {
        PUSH(tuners, fork());
        if (LAST(tuners) < 0)
            FATAL((place){0}, "cannot start a process: %s", strerror(errno));
        if (LAST(tuners) > 0)
            continue;
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        bool is_good = work(i, user);
        fflush(NULL);
        _exit(!is_good);
    }
    bool is_good = true;
    EACH (tuner, tuners)
        is_good &= await_process(*tuner) == 0;
    return is_good;
}

typedef struct spread {
    const batch *items;
    tune_options options;
    placement where;
    device_list devices;
} spread;

/* Each device gets a tuner of its own, as if it were a rank. */
static bool tune_on_device(size_t index, const void *user) {
    spread s = *(const spread *)user;
    size_t count = s.devices.count;
    s.options.replay.device = s.devices.items[index];
    s.where.source = FORMAT("%s--devices %s", s.where.source ? FORMAT("%s, ", s.where.source) : "",
                            s.options.devices);
    s.where.shard = (shard){s.where.shard.index * count + index, s.where.shard.count * count};
    return tune_share(s.items, s.options, s.where);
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

device_list settle_devices(tune_options *options, placement where) {
    forget_applications_settings();
    device_list devices = choose_devices(options, where);
    if (!options->jobs && devices.count)
        options->jobs = (own_cores(where.local_count) + devices.count - 1) / devices.count;
    return devices;
}

bool tune_batch(const batch *items, const tune_options *given, placement where) {
    spread s = {items, *given, .where = where};
    s.devices = settle_devices(&s.options, where);
    return s.devices.count > 1 ? in_processes(s.devices.count, tune_on_device, &s)
                               : tune_share(items, s.options, where);
}
