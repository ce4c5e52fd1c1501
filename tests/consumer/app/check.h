#include <kl/kl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0 : (printf("not %s (%s)\n", #condition, kl_last_error()), exit(1)))
