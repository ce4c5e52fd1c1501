/* Compilers that libkl's own threads start and wait for. Those threads never call the driver or the
 * loader, and read nothing of the program's: its library may be unloaded at any time. */
#ifndef KLI_JOBS_H
#define KLI_JOBS_H

#include "addons/auto/code/variant.h"
#include "launch/call.h"

typedef enum kli_job_stage {
    KLI_QUEUED,
    KLI_RUNNING,
    KLI_FINISHED
} kli_job_stage;

typedef struct kli_job {
    kli_arena input;
    const kli_backend *backend;
    kli_device device;
    kli_program program;
    kli_strings environment;
    kli_auto_variant *variant; /* NULL for a kernel as written */
    kli_hash key;              /* in the disk cache */

    /* Of a variant: */
    const kli_state *state;
    kli_hash binary_key;
    kli_context_ref ref;
    kli_module module; /* once it was loaded at an idle moment */
    kl_function function;

    struct kli_job *next;
    _Atomic kli_job_stage stage;
    pthread_mutex_t running; /* held by the thread that compiles it */
    kl_status status;
    kli_arena output;
    kli_text result; /* the encoded image */
    const char *log;
} kli_job;

/* Guards the list, and the jobs in it. Variants come first, since launches already want them. */
extern pthread_mutex_t kli_jobs_lock;
extern kli_job *kli_jobs;

static inline bool kli_job_is_for(const kli_job *job, const kli_call *call) {
    return job->state == call->state && job->ref.id == call->ref.id;
}

bool kli_jobs_may_run(void);

/* Takes over the job, unless no thread can run it. */
bool kli_job_submit(kli_job *job);

/* Under the lock. Starts threads for what is queued, as after a fork. False if none can run. */
bool kli_jobs_resume(void);

/* Takes it out of the list, and waits if it is running. NULL if there is none. */
kli_job *kli_job_take(const kli_call *call, kli_hash key);
void kli_job_destroy(kli_job *job);

#endif
