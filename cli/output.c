#include "output.h"

#include <signal.h>
#include <stdio.h>

#include "addons/common/temporary.h"
#include "base/file.h"
#include "util.h"

kl_status write_output(const char *path, const char *text) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    kli_temporary folder;
    kl_status status = kli_temporary_create(&folder, folder_of(path), "kl-draft", 0700)
                           ? kli_temporary_publish(&folder, path, text, rename)
                           : kli_cannot("write", path);
    kli_temporary_remove(&folder);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status;
}
