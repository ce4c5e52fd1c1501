/* compile CAPTURE CONFIG prints the PTX that libkl makes of a configuration. */
#include <stdio.h>

#include "capture/capture.h"
#include "compile/nvrtc.h"
#include "diagnostics.h"
#include "klgen/devices.h"
#include "spec/config.h"

const char program_name[] = "compile";

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    capture *c;
    kli_value config[KLI_MAX_TUNABLES];
    kli_device device = typical_device("", 90);
    const kli_toolkit *toolkit;
    kli_program program;
    kli_image image;
    const char *log;
    require((place){0}, read_capture(argv[1], NULL, &c));
    require((place){0}, kli_config_parse(c->model, argv[2], config, &TEXT));
    require((place){0}, capture_program(&heap, c, c->code, config, &device, &program));
    PUSH(program.options, "--gpu-architecture=compute_90");
    require((place){0}, kli_toolkit_find(KLI_FOR_CUBINS, "90", KLI_ANY_CUDA, &toolkit));
    require((place){0}, kli_nvrtc_compile(&heap, toolkit, &program, "90", &image, &log));
    return fputs(image.bytes, stdout) == EOF;
}
