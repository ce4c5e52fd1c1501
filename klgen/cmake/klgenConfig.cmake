# find_package(klgen) gives klgen_add_kernels, the library klgen::kl and, where they are installed,
# the programs klgen::klgen and klgen::kltune.

if(CMAKE_VERSION VERSION_LESS 3.22)
  set(klgen_FOUND FALSE)
  set(klgen_NOT_FOUND_MESSAGE "klgen needs CMake 3.22 or later")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/klgenTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/KlgenAddKernels.cmake")
