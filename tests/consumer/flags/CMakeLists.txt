# The kernels assert what they are given, so building is the test.
cmake_minimum_required(VERSION 3.22)
project(flags LANGUAGES C ${MORE_LANGUAGES})
find_package(klgen REQUIRED)

add_library(settings INTERFACE)
target_compile_definitions(settings INTERFACE "PAIR=1,2" $<$<CONFIG:Debug>:CHECKS>)
target_include_directories(settings INTERFACE "their headers")

add_library(inherits STATIC)
klgen_add_kernels(inherits flags.cu DEFINES "GREATER=2>1" $<$<CONFIG:Debug>:NEVER> "$<$<CONFIG:Release>:A;B=2>"
                  OPTIONS $<$<CONFIG:Debug>:-G>)
target_link_libraries(inherits PRIVATE settings)
target_compile_definitions(inherits PRIVATE FIELDS=5 BUILD_NUMBER=7)
target_compile_options(inherits PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--use_fast_math;-DFOR_CUDA>")
set_target_properties(inherits PROPERTIES CUDA_STANDARD 20 COMPILE_FLAGS "-DOLD_STYLE=1")
string(APPEND CMAKE_C_FLAGS " -DLATE=1")
string(APPEND CMAKE_CUDA_FLAGS " -DFIRST,LATE=1")

add_library(alone STATIC)
target_compile_definitions(alone PRIVATE FIELDS=5)
klgen_add_kernels(alone alone.cu NO_TARGET_FLAGS)
