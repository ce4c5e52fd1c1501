/* Opens and closes a library of kernels, again and again. */
#include <dlfcn.h>
#include <pthread.h>

#include "check.h"

static void check_is_loaded(kl_function function) {
    kl_shape_request request = {
        .function = function, .block_rule = KL_BLOCK_MAX, .grid = {1, 1, 1}};
    kl_shape shape;
    CHECK(kl_shape_build(&request, &shape) == KL_OK && shape.block.x == 1024);
}

static void *use_once(void *path) {
    void *library = dlopen(path, RTLD_NOW);
    CHECK(library);
    kl_kernel *(*halve)(void) = (kl_kernel * (*)(void)) dlsym(library, "halve");
    CHECK(halve && halve() && halve() == kl_kernel_find("scale"));
    CHECK(kl_kernel_list(NULL, 0) == 1);
    kl_function function;
    CHECK(kl_kernel_function(halve(), NULL, KL_NO_ARGS, &function) == KL_OK);

    CHECK(dlclose(library) == 0 && !dlopen(path, RTLD_NOW | RTLD_NOLOAD));
    kl_kernel *listed[1];
    CHECK(kl_kernel_list(listed, 1) == 0 && !kl_kernel_find("scale"));
    kl_wisdom_reload();
    CHECK(kl_synchronize(NULL) == KL_OK);
    check_is_loaded(function);
    return NULL;
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    for (int i = 0; i < 3; i++) {
        /* A thread that has launched its kernels ends after the library has gone. */
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, use_once, argv[1]) == 0);
        CHECK(pthread_join(thread, NULL) == 0);
        use_once(argv[1]);
    }
    return 0;
}
