/* The program in which libkl compiles a kernel beside others: see common/side_by_side.h. */
#include <stdio.h>

#include "addons/common/side_by_side.h"

int main(int argc, char **argv) {
    if (argc == 3 && kli_equal(argv[1], KLI_SERVE_OPTION))
        return kli_serve_compile(argv[2]);
    fputs("This program is a part of libkl, which starts it.\n", stderr);
    return 2;
}
