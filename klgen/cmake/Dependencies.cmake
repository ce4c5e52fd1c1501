# Finds what klgen and libkl are built from, without the CUDA language or nvcc.

find_package(Threads REQUIRED)

# klgen_find_library(<target> <header> <Debian package> NAMES <library>... [ROOTS <prefix>...]
#                    [HEADER_FOLDERS <folder in a prefix>...])
function(klgen_find_library target header package)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "NAMES;ROOTS;HEADER_FOLDERS")
  string(TOUPPER "${target}" variable)
  find_path(${variable}_INCLUDE_DIR ${header} HINTS ${arg_ROOTS} PATH_SUFFIXES include ${arg_HEADER_FOLDERS})
  if(arg_NAMES)
    find_library(${variable}_LIBRARY NAMES ${arg_NAMES} NAMES_PER_DIR
                 HINTS "${${variable}_INCLUDE_DIR}/.." PATH_SUFFIXES lib lib64)
  endif()
  if(NOT ${variable}_INCLUDE_DIR OR (arg_NAMES AND NOT ${variable}_LIBRARY))
    message(FATAL_ERROR "klgen needs ${header} and its library: install ${package}")
  endif()
  add_library(${target} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${target} INTERFACE "${${variable}_INCLUDE_DIR}")
  if(arg_NAMES)
    target_link_libraries(${target} INTERFACE "${${variable}_LIBRARY}")
  endif()
endfunction()

if(NOT KLGEN_RUNTIME_ONLY AND NOT KLGEN_EXECUTABLE)
  file(GLOB llvm_roots /usr/lib/llvm-* /usr/lib64/llvm*)
  list(SORT llvm_roots COMPARE NATURAL ORDER DESCENDING)
  klgen_find_library(klgen_clang clang-c/Index.h libclang-dev NAMES clang ROOTS ${KLGEN_LLVM_ROOT} ${llvm_roots})
  klgen_find_library(klgen_yaml yaml.h libyaml-dev NAMES yaml)
endif()
klgen_find_library(klgen_jansson jansson.h libjansson-dev NAMES jansson)
klgen_find_library(klgen_xxhash xxhash.h libxxhash-dev)
if(NOT KLGEN_RUNTIME_ONLY)
  klgen_find_library(klgen_zlib zlib.h zlib1g-dev NAMES z)
endif()

find_program(KLGEN_NVCC nvcc HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(KLGEN_NVCC)
  cmake_path(GET KLGEN_NVCC PARENT_PATH nvcc_root)
  cmake_path(GET nvcc_root PARENT_PATH nvcc_root)
endif()
# A conda prefix has the headers only under targets/.
klgen_find_library(klgen_cuda nvrtc.h "the CUDA Toolkit (or set CUDAToolkit_ROOT)"
                   ROOTS ${CUDAToolkit_ROOT} $ENV{CUDA_HOME} $ENV{CUDA_PATH} ${nvcc_root} /usr/local/cuda
                   HEADER_FOLDERS targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include targets/sbsa-linux/include)
cmake_path(GET KLGEN_CUDA_INCLUDE_DIR PARENT_PATH KLGEN_CUDA_ROOT)
