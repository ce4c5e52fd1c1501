# The GPU tests and the benchmarks, and their install as one folder that can be moved.

if(NOT KLGEN_NVCC)
  message(FATAL_ERROR "The tests compare with nvcc, which was not found; tests/run installs it")
endif()
find_library(KLGEN_CUDART cudart_static HINTS "${KLGEN_CUDA_ROOT}" PATH_SUFFIXES lib64 lib REQUIRED)
add_library(cuda_runtime INTERFACE)
target_link_libraries(cuda_runtime INTERFACE klgen_cuda "${KLGEN_CUDART}" stdc++ rt ${CMAKE_DL_LIBS} Threads::Threads)

function(add_nvcc_object name)
  add_custom_command(
    OUTPUT ${name}.o
    COMMAND "${KLGEN_NVCC}" -O2 -std=c++17 -gencode=arch=compute_75,code=compute_75 -gencode=arch=compute_90,code=sm_90
            "-I${PROJECT_SOURCE_DIR}/runtime/include" ${ARGN} -MD -MF ${name}.d
            -c "${CMAKE_CURRENT_SOURCE_DIR}/gpu/${name}.cu" -o ${name}.o
    DEPENDS gpu/${name}.cu argument_kernels
    DEPFILE ${name}.d
    VERBATIM)
  add_library(${name} STATIC ${name}.o)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
  target_link_libraries(${name} INTERFACE cuda_runtime)
endfunction()

add_nvcc_object(native)
add_nvcc_object(native_caller --default-stream=per-thread -Xcompiler=-Wno-psabi
                "-I${CMAKE_CURRENT_BINARY_DIR}/argument_kernels.kl" "-I${CMAKE_CURRENT_SOURCE_DIR}/kernels")

add_criterion_test(gpu_tests SOURCES gpu/arguments.c gpu/background.c gpu/control.c gpu/embedded.c gpu/fixture.c gpu/green.c
                                     gpu/green_contexts.c gpu/launches.c gpu/locations.c gpu/variables.c
                   LIBRARIES meaning_kernels basic_kernels ahead_kernels semantic_kernels argument_kernels native native_caller
                   ARGUMENTS --verbose)
set_tests_properties(gpu_tests PROPERTIES SKIP_REGULAR_EXPRESSION "there is no GPU")

add_library(in_green_context MODULE gpu/green.c)
target_link_libraries(in_green_context PRIVATE klgen_cuda ${CMAKE_DL_LIBS})

add_library(bench_support OBJECT bench/bench.c)
klgen_add_kernels(bench_support bench/bench.yaml)
target_link_libraries(bench_support PUBLIC klgen_cuda Threads::Threads m ${CMAKE_DL_LIBS})
foreach(name overhead warm first capture nearest host scale soak)
  add_executable(bench_${name} bench/${name}.c)
  target_link_libraries(bench_${name} PRIVATE bench_support)
endforeach()
klgen_add_kernels(bench_first bench/ahead.yaml WISDOM bench/wisdom ARCHITECTURES 75 80 90)
target_link_libraries(bench_overhead PRIVATE fake_cuda)
target_link_libraries(bench_scale PRIVATE -Wl,--no-as-needed fake_cuda)
klgen_add_kernels(bench_nearest ../examples/stencil/stencil.yaml)
target_link_libraries(bench_warm PRIVATE native)
klgen_add_kernels(bench_host bench/host.yaml)

add_nvcc_object(native_startup)
foreach(name bench_startup bench_startup_bare)
  add_executable(${name} bench/startup.cpp)
  target_compile_features(${name} PRIVATE cxx_std_17)
  target_link_libraries(${name} PRIVATE native_startup)
endforeach()
klgen_add_kernels(bench_startup_bare bench/startup.yaml NO_CHECK)
set(KLGEN_EMBED ON)
klgen_add_kernels(bench_startup bench/startup.yaml)
set(KLGEN_EMBED OFF)
set_property(TARGET bench_startup PROPERTY CUDA_ARCHITECTURES 90)

set(suite COMPONENT gpu-suite EXCLUDE_FROM_ALL)
get_property(examples GLOBAL PROPERTY KLGEN_EXAMPLES)
install(TARGETS kltune tune_tests tuned_app planted gpu_tests cxx_calls bench_overhead bench_warm bench_first bench_capture bench_nearest bench_host bench_soak
                bench_startup bench_startup_bare
        RUNTIME_DEPENDENCY_SET suite_libraries DESTINATION bin ${suite})
install(TARGETS kl in_green_context tune_spy LIBRARY DESTINATION lib ${suite} NAMELINK_SKIP)
install(TARGETS kl-nvrtc DESTINATION lib/klgen ${suite})
install(TARGETS fake_cuda LIBRARY DESTINATION fake ${suite} NAMELINK_SKIP)
if(examples)
  install(TARGETS ${examples} RUNTIME_DEPENDENCY_SET suite_libraries DESTINATION examples ${suite})
endif()
# The other machine has its own C library, compiler runtimes and driver.
install(RUNTIME_DEPENDENCY_SET suite_libraries DESTINATION lib ${suite}
        PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\\+\\+|cuda)\\.so")
file(GLOB wisdom CONFIGURE_DEPENDS ../examples/*/wisdom/*.wisdom)
install(FILES ${wisdom} DESTINATION wisdom ${suite})
install(PROGRAMS gpu/run bench/startup bench/versus bench/versus.py DESTINATION . ${suite})
