add_compile_definitions(_GNU_SOURCE)
# The tests count compiles, also on a machine with a GPU.
set(KLGEN_EMBED OFF)
if(KLGEN_SANITIZE MATCHES thread)
  add_library(klgen_criterion STATIC thread_runner/main.c)
  target_include_directories(klgen_criterion PUBLIC thread_runner)
else()
  klgen_find_library(klgen_criterion criterion/criterion.h libcriterion-dev NAMES criterion)
endif()

add_library(typical_devices STATIC ../klgen/devices.c)
target_include_directories(typical_devices PUBLIC .. ../runtime ../runtime/include)

add_subdirectory(fuzz)

add_library(test_support OBJECT support.c)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC klgen_criterion Threads::Threads m)
target_include_directories(test_support PUBLIC ../runtime/include)

add_library(fake_cuda SHARED fake_cuda/fake_cuda.c)
target_include_directories(fake_cuda PUBLIC fake_cuda)
target_link_libraries(fake_cuda PUBLIC klgen_cuda)
set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY fake)

add_library(basic_kernels OBJECT)
klgen_add_kernels(basic_kernels kernels/basic.yaml)
add_library(ahead_kernels OBJECT hide_nvrtc.c)
klgen_add_kernels(ahead_kernels kernels/ahead.yaml WISDOM kernels/wisdom ARCHITECTURES 80 90a)
add_library(meaning_kernels OBJECT)
klgen_add_kernels(meaning_kernels tune/meaning.yaml)
add_library(argument_kernels OBJECT)
klgen_add_kernels(argument_kernels kernels/arguments.yaml kernels/libraries.cu kernels/standard.cu)
target_link_libraries(argument_kernels PUBLIC klgen_cuda)
# GCC remarks on passing over-aligned structs, whose ABI changed in its version 4.6.
target_compile_options(argument_kernels PUBLIC -Wno-psabi)

function(add_criterion_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;ARGUMENTS")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE test_support ${arg_LIBRARIES})
  add_test(NAME ${name} COMMAND ${name} ${arg_ARGUMENTS})
  set_property(TEST ${name} PROPERTY ENVIRONMENT "KLGEN=$<TARGET_FILE:klgen>" "KLTUNE=$<TARGET_FILE:kltune>"
               "KL_INCLUDE=${PROJECT_SOURCE_DIR}/runtime/include" "TESTS=${CMAKE_CURRENT_SOURCE_DIR}"
               "TOOLKIT=${KLGEN_CUDA_ROOT}" "OLD_NVRTC=${KLGEN_TEST_OLD_NVRTC}")
endfunction()

add_criterion_test(launch_tests
  SOURCES launch/binaries.c launch/cache.c launch/contexts.c launch/created.c launch/green.c
          launch/lifetimes.c launch/selection.c launch/settings.c launch/shapes.c launch/trust.c
  LIBRARIES basic_kernels fake_cuda)
set_property(SOURCE launch/lifetimes.c PROPERTY INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/runtime")
include(host/Host.cmake)
add_criterion_test(embedded_tests SOURCES launch/background.c launch/embedded.c launch/exiting.c launch/prepare.c
                           launch/side_by_side.c launch/toolkits.c
                   LIBRARIES basic_kernels ahead_kernels fake_cuda)
set(KLGEN_EMBED ON)
klgen_add_kernels(embedded_tests kernels/unasked.yaml)
set(KLGEN_EMBED OFF)
set_property(TARGET embedded_tests PROPERTY CUDA_ARCHITECTURES 80-real 90a 35 999)
add_library(plugin MODULE launch/plugin.c)
klgen_add_kernels(plugin kernels/ahead.yaml)
add_executable(first_block launch/first_block.c)
target_link_libraries(first_block PRIVATE ahead_kernels fake_cuda)
target_compile_definitions(embedded_tests PRIVATE "PLUGIN=\"$<TARGET_FILE:plugin>\""
                           "FIRST_BLOCK=\"$<TARGET_FILE:first_block>\"")
add_dependencies(embedded_tests plugin first_block)
# These have one thread. klgen's own threads run under ThreadSanitizer as it builds the kernels above.
if(NOT KLGEN_SANITIZE MATCHES thread)
  include(cxx/Cxx.cmake)
  include(tune/Tune.cmake)
  include(faults/Faults.cmake)
  include(report/Report.cmake)
  add_criterion_test(unit_tests SOURCES unit/embedded.c unit/expressions.c unit/machines.c unit/wisdom.c
                     LIBRARIES kl_core klgen_cuda typical_devices)
  add_criterion_test(generator_tests
    SOURCES errors/errors.c generator/commands.c generator/embedding.c generator/families.c
            generator/fingerprints.c generator/macros.c generator/second_compiler.c generator/sources.c
            generator/specs.c generator/variables.c LIBRARIES klgen::kl klgen_cuda klgen_jansson)
  include(search/Suite.cmake)
  include(export/Suite.cmake)
endif()

if(NOT KLGEN_SANITIZE)
  set(parts subdirectory fetched runtime thin)
  if(KLGEN_INSTALL)
    list(APPEND parts flags uses prefix packages)
  endif()
  foreach(part IN LISTS parts)
    add_test(NAME consumer_${part} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/consumer/run" ${part})
    set_property(TEST consumer_${part} PROPERTY ENVIRONMENT "KLGEN_BUILD=${PROJECT_BINARY_DIR}"
                 "KLGEN=$<TARGET_FILE:klgen>" "FAKE_DRIVER=$<TARGET_FILE_DIR:fake_cuda>" "TOOLKIT=${KLGEN_CUDA_ROOT}")
  endforeach()
  if(KLGEN_INSTALL AND KLGEN_ADDONS)
    foreach(kind fake gpu)
      add_test(NAME intercept_${kind} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/intercept/run" ${kind})
      set_tests_properties(intercept_${kind} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
        "KLGEN_BUILD=${PROJECT_BINARY_DIR};FAKE_DRIVER=$<TARGET_FILE_DIR:fake_cuda>;TOOLKIT=${KLGEN_CUDA_ROOT}")
    endforeach()
    foreach(kind cpu gpu)
      add_test(NAME tutorial_${kind} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/tutorial/run" ${kind})
      set_tests_properties(tutorial_${kind} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
        "KLGEN_BUILD=${PROJECT_BINARY_DIR};TOOLKIT=${KLGEN_CUDA_ROOT}")
    endforeach()
  endif()
  add_test(NAME setup COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/setup/run")
  include(planted/Planted.cmake)
  include(gpu/Suite.cmake)
  include(released/Released.cmake)
endif()

# On the CPU, and then on the GPU if there is one.
get_property(examples GLOBAL PROPERTY KLGEN_EXAMPLES)
foreach(example IN LISTS examples)
  string(REPLACE example_ "${PROJECT_SOURCE_DIR}/examples/" folder ${example})
  foreach(location host device)
    add_test(NAME ${example}_${location} COMMAND ${example})
    set_property(TEST ${example}_${location} PROPERTY ENVIRONMENT KERNEL_LAUNCHER_CACHE=off
                 KERNEL_LAUNCHER_LOCATION=${location} "KERNEL_LAUNCHER_WISDOM=${folder}/wisdom")
  endforeach()
  set_property(TEST ${example}_device PROPERTY SKIP_RETURN_CODE 77)
endforeach()
if(examples AND NOT KLGEN_SANITIZE)
  add_test(NAME example_loop COMMAND "${PROJECT_SOURCE_DIR}/examples/tune" $<TARGET_FILE:kltune> $<TARGET_FILE:example_stencil>)
  set_property(TEST example_loop PROPERTY ENVIRONMENT KERNEL_LAUNCHER_LOCATION=host KERNEL_LAUNCHER_CACHE=off TUNE_SECONDS=4)
endif()
