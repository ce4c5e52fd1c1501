cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)
if(KLGEN_URL)
  include(FetchContent)
  FetchContent_Declare(klgen GIT_REPOSITORY "${KLGEN_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(klgen)
else()
  add_subdirectory("${KLGEN_SOURCE}" klgen)
endif()

# Before C is enabled, and for a target of another folder.
add_subdirectory(cxx_only)
target_link_libraries(in_cxx PRIVATE m)
klgen_add_kernels(in_cxx kernels/scale.yaml kernels/bare.cu DEFINES REAL=double
                  INCLUDE_DIRECTORIES "$<$<BOOL:0>:none>" "headers, more/$<$<CONFIG:Debug>:..>/include")

enable_language(C)
add_library(library STATIC library.c)
target_link_libraries(library m)
klgen_add_kernels(library kernels/scale.yaml INCLUDE_DIRECTORIES include DEFINES REAL=float
                  OPTIONS --use_fast_math WISDOM "wisdom [1]" ARCHITECTURES 80 90a)
add_executable(in_c main.c)
target_link_libraries(in_c library)
