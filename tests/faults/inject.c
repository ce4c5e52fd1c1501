#include "inject.h"

#include <cuda.h>
#include <errno.h>
#include <jansson.h>
#include <nvrtc.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static fault armed;
static long countdown;

void *__wrap_malloc(size_t size);

void inject(fault kind, long call) {
    json_set_alloc_funcs(__wrap_malloc, free);
    armed = kind;
    countdown = call;
}

bool was_injected(void) {
    armed = NO_FAULT;
    return countdown <= 0;
}

static bool fails(fault kind) {
    return armed == kind && --countdown == 0;
}

#define WRAP(type, name, parameters, arguments, failure)                                           \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        return fails(ALLOCATION) ? (errno = ENOMEM, failure) : __real_##name arguments;            \
    }

WRAP(void *, malloc, (size_t size), (size), NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), NULL)
WRAP(void *, realloc, (void *old, size_t size), (old, size), NULL)
WRAP(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size), NULL)
WRAP(int, posix_memalign, (void **out, size_t alignment, size_t size), (out, alignment, size),
     ENOMEM)
WRAP(char *, strdup, (const char *text), (text), NULL)
WRAP(int, vasprintf, (char **out, const char *format, va_list values), (out, format, values), -1)

ssize_t __real_write(int file, const void *bytes, size_t size);
ssize_t __wrap_write(int file, const void *bytes, size_t size) {
    if (fails(FULL_DISK))
        return __real_write(file, bytes, size / 2);
    if (armed != FULL_DISK || countdown > 0)
        return __real_write(file, bytes, size);
    errno = ENOSPC;
    return -1;
}

/* The driver's and NVRTC's functions take at most six integers and pointers, so one type of
 * function can stand in for them all. */
typedef int (*any_function)(intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t);

static struct slot {
    any_function real;
    fault kind;
    bool releases; /* does its work even as it fails, since no caller could make up for it */
} slots[128];

__attribute__((no_sanitize("undefined"))) static int call(const struct slot *s, const intptr_t *a) {
    bool is_failing = fails(s->kind);
    fault outer = armed;
    armed = NO_FAULT;
    int result = is_failing && !s->releases ? 0 : s->real(a[0], a[1], a[2], a[3], a[4], a[5]);
    armed = outer;
    if (!is_failing)
        return result;
    if (s->kind == DRIVER_CALL)
        return CUDA_ERROR_UNKNOWN;
    return NVRTC_ERROR_INTERNAL_ERROR;
}

/* clang-format off */
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define ALL(X) EIGHT(X, 00) EIGHT(X, 01) EIGHT(X, 02) EIGHT(X, 03) EIGHT(X, 04) EIGHT(X, 05)      \
    EIGHT(X, 06) EIGHT(X, 07) EIGHT(X, 010) EIGHT(X, 011) EIGHT(X, 012) EIGHT(X, 013)
#define DEFINE(n)                                                                                  \
    static int thunk##n(intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f) {  \
        return call(&slots[n], (const intptr_t[]){a, b, c, d, e, f});                              \
    }
#define NAME(n) thunk##n,
ALL(DEFINE)
static const any_function thunks[] = {ALL(NAME)};
/* clang-format on */

static void *intercept(fault kind, const char *name, void *address) {
    if (!address || strstr(name, "GetError"))
        return address;
    any_function real;
    memcpy(&real, &address, sizeof real);
    size_t i = 0;
    while (slots[i].real && slots[i].real != real)
        i++;
    if (i == sizeof thunks / sizeof *thunks)
        abort();
    slots[i] = (struct slot){real, kind,
                             strstr(name, "Destroy") || strstr(name, "Free") ||
                                 strstr(name, "Pop") || strstr(name, "Unload")};
    memcpy(&address, &thunks[i], sizeof address);
    return address;
}

static CUresult get_address(const char *name, void **address, int version, cuuint64_t flags,
                            void *unused) {
    CUresult result = cuGetProcAddress_v2(name, address, version, flags, unused);
    *address = fails(DRIVER_CALL) ? NULL : intercept(DRIVER_CALL, name, *address);
    return result;
}

void *__real_dlsym(void *library, const char *name);
void *__wrap_dlsym(void *library, const char *name) {
    void *address = __real_dlsym(library, name);
    if (strcmp(name, "cuGetProcAddress_v2") == 0)
        memcpy(&address, &(__typeof__(&get_address)){get_address}, sizeof address);
    return strncmp(name, "nvrtc", strlen("nvrtc")) == 0 ? intercept(NVRTC_CALL, name, address)
                                                        : address;
}
