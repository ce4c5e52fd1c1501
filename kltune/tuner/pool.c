#include "tuner/pool.h"

#include <stdlib.h>
#include <sys/resource.h>

#include "addons/common/clock.h"
#include "addons/nvcc/nvcc.h"
#include "compile/cache.h"
#include "compile/image.h"
#include "tuner/pch.h"
#include "tuner/variants.h"

enum {
    KEPT_BYTES = 256 << 20,
    LONGEST_COMPILE = 600 /* seconds */
};

#define USUAL_COMPILE 0.3 /* seconds */

typedef struct request {
    kli_value config[KLI_MAX_TUNABLES];
    kli_hash key;
    bool must_be_plain;
    bool has_values; /* of a probe, which follow */
} request;

/* Followed by the encoded image, or by the error's message. */
typedef struct answer {
    kl_status status;
    bool used_pch, was_compiled;
    double milliseconds;
    size_t size;
} answer;

static kl_status program_for(kli_arena *arena, const pool *p, const kli_value *config,
                             const double *values, kli_program *program) {
    const capture *c = p->capture;
    launch l;
    if (!values)
        return capture_program(arena, c, c->code, config, p->device, program);
    derive_launch(arena, p->subject, p->device, values, &l);
    kli_env env = launch_env(&l, p->device, config);
    return kli_program_build(arena, p->subject->model, c->code, &env, program);
}

static kl_status compile(kli_arena *arena, const pool *p, const pch *headers, const request *r,
                         const double *values, kli_image *image, answer *a) {
    kli_program program;
    const char *log;
    if (kli_cache_load(arena, r->key, image))
        return KL_OK;
    if (!r->must_be_plain && (a->used_pch = pch_compile(arena, headers, r->config, image)))
        return KL_OK;
    KLI_TRY(program_for(arena, p, r->config, values, &program));
    kli_auto_variant variant;
    size_t added = 0;
    if (is_variant(p->capture, r->config)) {
        kli_program plain = program;
        KLI_TRY(settle_variant(arena, p->subject, p->device, r->config, values, &variant));
        KLI_TRY(kli_auto_program(arena, &variant, &p->capture->variants->rules, &plain, &program));
        added = kli_auto_added_parameters(&variant.config, variant.fields);
    }
    KLI_TRY(p->backend->compile(arena, &program, p->device, image, &log));
    kli_auto_hide_parameters(added, image);
    image->is_fresh = a->was_compiled = true;
    return KL_OK;
}

static void serve(int socket, void *user) {
    const pool *p = user;
    pch headers = {.capture = p->capture,
                   .backend = p->backend,
                   .device = p->device,
                   .folder = *p->folder.path ? p->folder.path : NULL};
    /* The worker and the search must not wait for a core. */
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 5);
    for (request r; receive_bytes(socket, &r, sizeof r);) {
        kli_arena arena = {0};
        kli_text bytes = {.arena = &arena};
        kli_image image = {0};
        answer a = {0};
        size_t size = p->subject->knobs.count * sizeof(double);
        double *values = r.has_values ? must(kli_alloc(&arena, size, 1)) : NULL;
        if (values && !receive_bytes(socket, values, size))
            return;
        double start = kli_seconds();
        a.status = compile(&arena, p, &headers, &r, values, &image, &a);
        a.milliseconds = 1000 * (kli_seconds() - start);
        if (a.status == KL_OK)
            a.status = kli_image_encode(&image, r.key, &bytes);
        else
            kli_text_add(&bytes, kl_last_error());
        a.size = bytes.length;
        if (!send_bytes(socket, &a, sizeof a) || !send_bytes(socket, bytes.bytes, bytes.length))
            return;
        if (a.status == KL_OK && image.is_fresh && !r.must_be_plain)
            pch_consider(&headers, r.config, &image);
        kli_arena_free(&arena);
    }
}

kl_status pool_open(pool *p) {
    kli_hash identity;
    if (p->backend->loads_cubins && kli_strings_have(&p->capture->code->options, KLI_NVCC_OPTION))
        p->backend = &kli_nvcc_backend;
    KLI_TRY(p->backend->identify_compiler(p->device, &identity));
    p->compilers = NEW(compiler, p->size);
    if (!p->no_pch && p->backend->precompiles_headers && pch_may_pay(p->capture))
        kli_temporary_create(&p->folder, kli_temporary_parent(&heap), "kltune", 0700);
    return KL_OK;
}

void pool_cancel(pool *p) {
    for (compiler *c = p->compilers; c && c < p->compilers + p->size; c++) {
        if (c->job) {
            child_stop(&c->child);
            c->job->state = BINARY_ABSENT;
        }
        c->job = NULL;
    }
    for (; p->dequeued < p->queue.count; p->dequeued++)
        p->queue.items[p->dequeued]->state = BINARY_ABSENT;
}

void pool_close(pool *p) {
    for (compiler *c = p->compilers; c && c < p->compilers + p->size; c++)
        child_stop(&c->child);
    EACH (b, p->all)
        free((*b)->image);
    kli_temporary_remove(&p->folder);
}

static void dispatch(pool *p) {
    for (compiler *c = p->compilers; c < p->compilers + p->size && p->dequeued < p->queue.count;
         c++) {
        if (c->job)
            continue;
        if (!c->child.pid)
            child_start(&c->child, serve, p);
        c->job = p->queue.items[p->dequeued++];
        c->job->state = BINARY_COMPILING;
        c->deadline = kli_seconds() + LONGEST_COMPILE;
        request r = {.key = c->job->key,
                     .must_be_plain = c->job->must_be_plain,
                     .has_values = c->job->values != NULL};
        memcpy(r.config, c->job->config, p->capture->model->tunables.count * sizeof *r.config);
        if (send_bytes(c->child.socket, &r, sizeof r) && r.has_values)
            send_bytes(c->child.socket, c->job->values, p->subject->knobs.count * sizeof(double));
    }
}

static void drop_image(pool *p, binary *b) {
    p->kept_bytes -= b->size;
    free(b->image);
    b->image = NULL;
    b->size = 0;
    b->state = BINARY_ABSENT;
}

static kl_status find_or_order(pool *p, const kli_value *config, const double *values, bool plain,
                               binary **out) {
    const capture *c = p->capture;
    KLI_SCRATCH(arena);
    kli_program program;
    kli_hash compiler;
    KLI_TRY(program_for(&arena, p, config, values, &program));
    KLI_TRY(p->backend->identify_compiler(p->device, &compiler));
    binary wanted = {.key = kli_cache_key(&program, compiler), .values = values};
    kli_auto_variant variant = {0};
    if (is_variant(c, config))
        KLI_TRY(settle_variant(&arena, p->subject, p->device, config, values, &variant));
    wanted.key.low += variant.code;
    char name[KLI_HASH_TEXT_SIZE];
    kli_hash_print(wanted.key, name);
    binary *b = table_get(&p->binaries, name);
    if (!b) {
        wanted.config = NEW(kli_value, c->model->tunables.count);
        memcpy(wanted.config, config, c->model->tunables.count * sizeof *config);
        *(b = NEW(binary, 1)) = wanted;
        *table_at(&p->binaries, FORMAT("%s", name), strlen(name)) = b;
        PUSH(p->all, b);
    }
    if (plain && b->state == BINARY_READY && b->used_pch)
        drop_image(p, b);
    if (b->state == BINARY_ABSENT) {
        b->state = BINARY_QUEUED;
        b->must_be_plain = plain || b->values;
        PUSH(p->queue, b);
        dispatch(p);
    }
    b->users++;
    *out = b;
    return KL_OK;
}

kl_status pool_request(pool *p, const kli_value *config, bool plain, binary **out) {
    return find_or_order(p, config, NULL, plain, out);
}

kl_status pool_request_for(pool *p, const kli_value *config, const launch *l, binary **out) {
    return find_or_order(p, config, p->subject->model->baked.count ? l->values : NULL, true, out);
}

double pool_compile_seconds(const pool *p) {
    return p->compiles ? p->compile_time / (double)p->compiles / 1000 : USUAL_COMPILE;
}

void pool_release(pool *p, binary *b) {
    if (!--b->users && b->state == BINARY_READY && p->kept_bytes > KEPT_BYTES && !p->keeps_all)
        drop_image(p, b);
}

bool pool_has_idle(const pool *p) {
    for (size_t i = 0; i < p->size; i++)
        if (!p->compilers[i].job)
            return true;
    return false;
}

void pool_watch(const pool *p, struct pollfd *files) {
    for (size_t i = 0; i < p->size; i++)
        files[i] =
            (struct pollfd){p->compilers[i].job ? p->compilers[i].child.socket : -1, POLLIN, 0};
}

static kl_status take_answer(pool *p, compiler *c) {
    binary *b = c->job;
    answer a;
    kl_status status = KL_OK;
    char *bytes = receive_bytes(c->child.socket, &a, sizeof a) ? must(calloc(a.size + 1, 1)) : NULL;
    if (!bytes || !receive_bytes(c->child.socket, bytes, a.size)) {
        b->failure = FORMAT("the compiler ended: %s", child_stop(&c->child));
    } else if (a.status != KL_OK && a.status != KL_ERROR_COMPILE) {
        status = KLI_FAIL(a.status, "%s", bytes);
    } else if (a.status != KL_OK) {
        b->failure = copy_of(bytes, strnlen(bytes, sizeof(outcome)));
        b->compile_time = a.milliseconds;
    } else {
        b->image = bytes;
        p->kept_bytes += b->size = a.size;
        b->used_pch = a.used_pch;
        p->compiles += a.was_compiled;
        p->compile_time += a.was_compiled ? a.milliseconds : 0;
        b->compile_time = a.milliseconds;
        return KL_OK;
    }
    free(bytes);
    return status;
}

kl_status pool_step(pool *p, const struct pollfd *files) {
    for (size_t i = 0; i < p->size; i++) {
        compiler *c = &p->compilers[i];
        if (!c->job || (!files[i].revents && kli_seconds() < c->deadline))
            continue;
        if (files[i].revents) {
            KLI_TRY(take_answer(p, c));
        } else {
            child_stop(&c->child);
            c->job->failure = FORMAT("compiling took over %d s", LONGEST_COMPILE);
        }
        c->job->state = c->job->failure ? BINARY_FAILED : BINARY_READY;
        c->job = NULL;
    }
    dispatch(p);
    return KL_OK;
}
