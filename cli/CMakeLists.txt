# What the two programs share.
add_library(kl_cli OBJECT command.c completion.c diagnostics.c flags.c help.c manual.c output.c
                          table.c template.c util.c)
target_include_directories(kl_cli PUBLIC .)
target_compile_definitions(kl_cli PUBLIC KLGEN_VERSION="${PROJECT_VERSION}")
target_link_libraries(kl_cli PUBLIC kl_core)
