/* How libkl reports failure. It never exits, aborts or prints to stdout. */
#ifndef KL_STATUS_H
#define KL_STATUS_H

#ifdef __cplusplus
#define KL_API extern "C" __attribute__((visibility("default")))
#else
#define KL_API __attribute__((visibility("default")))
#endif

typedef enum kl_status {
    KL_OK = 0,
    KL_ERROR_ARGUMENT = 1,    /* a function was called with a wrong argument */
    KL_ERROR_SPEC = 2,        /* an invalid spec, or an expression that cannot be evaluated */
    KL_ERROR_CONFIG = 3,      /* a configuration outside the space, or against a restriction */
    KL_ERROR_SHAPE = 4,       /* a shape that is incomplete, contradictory or past a limit */
    KL_ERROR_COMPILE = 5,     /* the source does not compile, or does not fit the launcher */
    KL_ERROR_NO_DEVICE = 6,   /* no driver, or no GPU */
    KL_ERROR_NO_COMPILER = 7, /* no NVRTC or toolkit headers; on the host, no C++ compiler */
    KL_ERROR_DRIVER = 8,      /* the driver or NVRTC refused a call, or a kernel failed */
    KL_ERROR_MEMORY = 9,      /* out of host or device memory */
    KL_ERROR_FILE = 10,       /* a file cannot be read or written */
    KL_ERROR_STRICT = 11,     /* bad wisdom or a run-time compile, in strict mode */
    KL_ERROR_UNSUPPORTED = 12 /* this location, driver or build of libkl cannot do it */
} kl_status;

/* Returns why this thread's last call failed, and never NULL. libkl owns the text, which is valid
 * until the thread next calls libkl. */
KL_API const char *kl_last_error(void);

#endif
