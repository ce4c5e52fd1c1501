/* A libcuda.so.1 that runs nothing and records what it is asked. It keeps the real driver's rules
 * about contexts and graph capture, as the GPU suite observes them. */
#ifndef FAKE_CUDA_H
#define FAKE_CUDA_H

#include <cuda.h>
#include <stdatomic.h>
#include <stdbool.h>

enum {
    FAKE_DEVICES = 2,
    FAKE_MULTIPROCESSORS = 10,
    FAKE_MILLISECONDS = 2, /* between any two events */
    FAKE_FUNCTION_ATTRIBUTES = 32
};

struct CUctx_st {
    unsigned long long id; /* 0 after a reset */
    int device;
    int multiprocessors; /* of a green context; 0 in any other */
    atomic_int threads;  /* that it is current on, if it is green */
};

struct CUstream_st {
    CUcontext context;
    bool is_capturing, capture_broken;
    cuuint64_t capture_id;
};

struct CUfunc_st {
    char name[256];
    CUmodule module;
    int attributes[FAKE_FUNCTION_ATTRIBUTES], cache_config, shared_config;
    int architecture; /* of its cubin */
};

typedef struct fake_launch {
    CUfunction function;
    CUcontext context;
    CUlaunchConfig config;
    int cluster_x, cooperative, priority, programmatic;
    int first_argument;
} fake_launch;

typedef struct fake_driver {
    bool has_no_device, has_shut_down;
    bool does_nothing;    /* for benchmarks: a launch is not even recorded */
    int max_threads;      /* of functions loaded from now on; 0 for 1024 */
    int major_version;    /* of device 0; 0 for 9. Device 1 has 8 */
    int minor_version;    /* of both */
    int version;          /* of the driver; 0 for 13000 */
    bool has_busy_stream; /* other than those that are asked about */
    int refused_loads;    /* so many fail, from now on */
    atomic_int launches, loads, unloads, occupancy_queries;
} fake_driver;

extern fake_driver fake;

/* The calling thread's. */
const fake_launch *fake_last_launch(void);

CUcontext fake_new_context(int device);
CUcontext fake_new_green_context(int multiprocessors); /* on device 0 */
CUcontext fake_current_context(void);
void fake_make_current(CUcontext context);
void fake_reset_device(int device);
CUstream fake_new_stream(CUcontext context);
void fake_begin_capture(CUstream stream);

/* The contents of a variable in the function's module. */
const void *fake_symbol(CUfunction function, const char *name);

#endif
