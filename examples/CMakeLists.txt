find_package(OpenMP COMPONENTS C QUIET)

enable_language(CXX)

foreach(name vector_add matmul stencil convolution reduction parallel_for templates)
  file(GLOB main ${name}/main.c*)
  add_executable(example_${name} ${main})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(example_${name} PRIVATE m)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${name}/${name}.yaml")
    klgen_add_kernels(example_${name} ${name}/${name}.yaml)
  endif()
  set_property(GLOBAL APPEND PROPERTY KLGEN_EXAMPLES example_${name})
endforeach()

target_link_libraries(example_parallel_for PRIVATE klgen::kl)
# ThreadSanitizer cannot follow libgomp's synchronisation.
if(OpenMP_C_FOUND AND NOT KLGEN_SANITIZE MATCHES thread)
  target_link_libraries(example_parallel_for PRIVATE OpenMP::OpenMP_C)
endif()
