# Real launches on the CPU. The GPU suite runs the kernels of semantics.cu too.

add_library(semantic_kernels STATIC host/notes.c)
klgen_add_kernels(semantic_kernels host/semantics.yaml)
target_include_directories(semantic_kernels PUBLIC host)
target_link_libraries(semantic_kernels PRIVATE test_support)

add_executable(host_buggy host/buggy.c)
klgen_add_kernels(host_buggy host/buggy.yaml)

add_criterion_test(host_tests
  SOURCES host/arguments.c host/compiling.c host/debugging.c host/failures.c host/fixture.c
          host/running.c host/semantics.c
  LIBRARIES semantic_kernels argument_kernels)
target_compile_definitions(host_tests PRIVATE BUGGY="$<TARGET_FILE:host_buggy>")
add_dependencies(host_tests host_buggy)
