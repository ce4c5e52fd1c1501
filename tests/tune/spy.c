/* Preloaded into kltune: each process that it forks adds its environment to the file `seen`.
 * /proc would show the environment as it was when kltune started. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void write_environment(void) {
    FILE *file = fopen("seen", "ae");
    if (!file)
        return;
    for (char **entry = environ; *entry; entry++)
        fprintf(file, "%s\n", *entry);
    fclose(file);
}

__attribute__((constructor)) static void start_spying(void) {
    unsetenv("LD_PRELOAD");
    pthread_atfork(NULL, NULL, write_environment);
}
