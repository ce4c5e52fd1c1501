/* klgen intercept. A kernel or a file that klgen cannot take is left to nvcc, with the reason. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "flags.h"
#include "klgen/commands/commands.h"
#include "klgen/commands/depfile.h"
#include "klgen/emit/embed.h"
#include "klgen/emit/emit_intercept.h"
#include "klgen/resolve/code.h"
#include "klgen/resolve/entries.h"
#include "klgen/spec/entry.h"
#include "klgen/spec/include.h"
#include "klgen/spec/unit.h"
#include "output.h"
#include "spec/config.h"

enum {
    LARGEST_LOG = 64 << 20
};

static void put_text(node *map, const char *key, const char *text) {
    node_put(map, new_scalar(key, map->at), new_scalar(text, map->at));
}

/* The shape is the launch's own, so tunables that would change it stay with the launchers. */
static node *usable_part(const node *entry) {
    node *part = new_node(NODE_MAP, entry->at);
    bool has_shape = false;
    EACH (key, entry->keys)
        has_shape |= kli_is_one_of(
            (*key)->text,
            "block_size grid_size grid_divisor shared_memory template for inputs defines");
    for (size_t i = 0; i < entry->keys.count; i++)
        if (kli_is_one_of(entry->keys.items[i]->text,
                          "auto buffers tolerance scratch sorted compiler") ||
            (!has_shape &&
             kli_is_one_of(entry->keys.items[i]->text, "tune set restrictions include")))
            node_put(part, entry->keys.items[i], entry->values.items[i]);
    return part;
}

static node *read_additions(const settings *s, const char *source) {
    node *additions = new_node(NODE_MAP, (place){0});
    EACH (path, s->files) {
        const node *spec = is_spec_file(*path) ? read_spec(*path, &(kli_strings){0}) : NULL;
        const char *own = spec ? realpath(source_of_spec(*path, spec), NEW(char, PATH_MAX)) : NULL;
        const char *wanted = realpath(source, NEW(char, PATH_MAX));
        if (!own || !wanted || !kli_equal(own, wanted))
            continue;
        const node *kernels = as_map(node_get(spec, "kernels"), "kernels");
        for (size_t i = 0; i < kernels->keys.count; i++) {
            node *name = kernels->keys.items[i];
            node *entry = kernels->values.items[i];
            check_entry_keys(entry, FORMAT("kernel '%s'", name->text));
            node *function = node_get(entry, "function") ? node_get(entry, "function") : name;
            if (!node_get(additions, scalar_text(function, "function")))
                node_put(additions, function, usable_part(entry));
        }
    }
    return additions;
}

/* NVRTC would take other branches where a source tests for it. */
static void add_defaults(unit *u) {
    node *defaults = new_node(NODE_MAP, u->spec->at);
    node *inputs = new_node(NODE_MAP, u->spec->at);
    put_text(inputs, "kl_shared", "size_t");
    node_put(defaults, new_scalar("inputs", u->spec->at), inputs);
    put_text(defaults, "shared_memory", "kl_shared");
    if (source_mentions(u->outline, "__CUDACC_RTC__"))
        put_text(defaults, "compiler", "nvcc");
    node_put(u->spec, new_scalar("defaults", u->spec->at), defaults);
}

static bool has_anonymous_namespace(const outline *o) {
    EACH (f, o->files)
        EACH (t, (*f)->tokens)
            if (token_is(t, "{") && t > (*f)->tokens.items && token_is(t - 1, "namespace"))
                return true;
    return false;
}

/* Where another file's kernel or a launcher may have the same name, its code tells them apart. */
static void name_wisdom(kernel *k) {
    const char *function = k->model.spec.function;
    bool may_clash = k->is_local || strstr(function, "::") ||
                     node_get(k->unit->additions, function) ||
                     (k->model.template_args.count && has_anonymous_namespace(k->unit->outline));
    k->model.spec.tuning_key = k->spec.tuning_key =
        may_clash ? FORMAT("%s.%.6s", k->name, k->source_hash) : k->name;
}

/* Under NVRTC, types such as std::array are libcu++'s, which shows in a kernel's lowered name. */
static void ask_nvcc_for_names(const unit *u) {
    EACH (each, u->kernels) {
        const compile_job *job = (*each)->embedding->original;
        if (!job || job->status != KL_OK || !job->toolkit ||
            !strstr(job->image.lowered_names.items[0], "4cuda3std"))
            continue;
        kernel *twin = memcpy(NEW(kernel, 1), *each, sizeof *twin);
        twin->code.options.capacity = 0;
        hand_to_nvcc(twin, twin->at, "only it knows its lowered name");
        kli_value config[KLI_MAX_TUNABLES];
        kli_config_default(&twin->model, config);
        (*each)->embedding->original = compile_example(twin, config, job->architecture, NULL);
    }
    run_compile_jobs();
}

static void write_files(const unit *u, const char *path, const char *refusal) {
    const settings *s = u->settings;
    require((place){0}, kli_make_folders(folder_of(path), 0777));
    require((place){0}, write_output(path, emit_intercept(u, refusal)));
    if (s->depfile)
        require((place){0}, write_output(s->depfile, dependencies(&(units){(unit **)&u, 1, 0},
                                                                  &(kli_strings){0},
                                                                  &(kli_strings){&path, 1, 0})));
}

static void take_source(const settings *s, const char *path, const char *output, node *additions) {
    preload_compiler(s);
    unit *u = unit_open(s, path);
    u->additions = additions;
    add_defaults(u);
    unit_resolve(u, NULL);
    EACH (k, u->kernels)
        name_wisdom(*k);
    embed(s, &(units){&u, 1, 0});
    ask_nvcc_for_names(u);
    write_files(u, output, "it is a library's, or an instance that klgen did not find");
}

/* Only what it says of wisdom is for the user; the rest is in the profile. */
static const char *first_error_in(const char *log) {
    kli_strings lines = {0};
    const char *error = NULL;
    require((place){0}, kli_split(&heap, log, "\n", &lines));
    EACH (line, lines) {
        if (strstr(*line, ".wisdom:"))
            fprintf(stderr, "%s\n", *line);
        error = !error && strstr(*line, "error: ") ? *line : error;
    }
    return error ? error : "klgen ended without a message";
}

/* In another process, so that not even a crash fails the build. */
static void intercept_source(const settings *s, const char *path, const char *output) {
    node *additions = read_additions(s, path);
    if (!kli_is_file(path))
        require((place){0}, kli_cannot("read", path));
    int log = memfd_create("log", 0);
    pid_t child = log < 0 ? -1 : fork();
    if (child < 0)
        FATAL((place){0}, "cannot start a process: %s", strerror(errno));
    if (!child) {
        dup2(log, STDERR_FILENO);
        take_source(s, path, output, additions);
        _exit(0);
    }
    int status = 1;
    waitpid(child, &status, 0);
    char *text;
    require((place){0}, kli_read_text(&heap, FORMAT("/proc/self/fd/%d", log), LARGEST_LOG, &text));
    close(log);
    const char *error = first_error_in(text);
    if (!status)
        return;
    report((place){.file = path}, "note", "its kernels are left alone: %s", error);
    write_files(&(unit){.settings = s, .path = path}, output,
                FORMAT("klgen cannot read its file: %s", error));
}

/* Sources in different folders may have one name. */
static const char *output_for(const settings *s, const char *const *source) {
    size_t namesakes = 0;
    for (const char *const *other = s->files.items; other < source; other++)
        namesakes += !is_spec_file(*other) && kli_equal(stem_of(*other), stem_of(*source));
    return path_in(s->output, FORMAT("%s%s.intercept.c", stem_of(*source),
                                     namesakes ? FORMAT(".%zu", namesakes + 1) : ""));
}

int intercept_command(const settings *s) {
    size_t sources = 0;
    EACH (path, s->files) {
        if (is_spec_file(*path))
            continue;
        if (s->depfile && sources++)
            WRONG_CALL("--depfile takes one source");
        intercept_source(s, *path, output_for(s, path));
    }
    return 0;
}
