/* Real launches on the host. */
#ifndef TESTS_HOST_FIXTURE_H
#define TESTS_HOST_FIXTURE_H

#include "support.h"

void enter_host(void);
#define SUITE(name) TestSuite(name, .init = enter_host, .fini = leave_scratch)

/* The kernel `k(int *out)` of the file k.cu, with these fields of its spec. */
#define KERNEL(source, ...) create_kernel(source, (kl_spec){__VA_ARGS__})
kl_kernel *create_kernel(const char *source, kl_spec spec);

/* What the last `run` wrote. It starts as zeros. */
extern int out[4096];
kl_status run(kl_kernel *kernel);

#endif
