# The C++ layer: its results, and what each compiler makes of it.

enable_language(CXX)
add_executable(cxx_calls cxx/calls.cpp)
klgen_add_kernels(cxx_calls cxx/calls.yaml cxx/tiles.yaml)
foreach(location host device)
  add_test(NAME cxx_calls_${location} COMMAND cxx_calls)
  set_tests_properties(cxx_calls_${location} PROPERTIES SKIP_RETURN_CODE 77
                       ENVIRONMENT "KERNEL_LAUNCHER_CACHE=off;KERNEL_LAUNCHER_LOCATION=${location}")
endforeach()
if(NOT KLGEN_SANITIZE)
  add_test(NAME cxx_compilers COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/cxx/run" "${CMAKE_CURRENT_BINARY_DIR}/cxx_calls.kl")
  set_property(TEST cxx_compilers PROPERTY ENVIRONMENT "TOOLKIT=${KLGEN_CUDA_ROOT}")
endif()
