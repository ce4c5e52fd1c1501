cmake_minimum_required(VERSION 3.22)
project(app LANGUAGES C)
find_package(klgen 0.1 REQUIRED)

add_executable(app main.c)
klgen_add_kernels(app scale.yaml DEFINES FACTOR=1 WISDOM wisdom ARCHITECTURES 90)

add_library(halve SHARED library.c)
target_compile_definitions(halve PRIVATE ENTRY=halve)
klgen_add_kernels(halve scale.yaml DEFINES FACTOR=0.5f ARCHITECTURES 90)
add_library(triple SHARED library.c)
target_compile_definitions(triple PRIVATE ENTRY=triple)
klgen_add_kernels(triple scale.yaml DEFINES FACTOR=3)
add_executable(two_libraries two_libraries.c)
target_link_libraries(two_libraries PRIVATE halve triple)

add_executable(reopen reopen.c)
target_link_libraries(reopen PRIVATE klgen::kl pthread ${CMAKE_DL_LIBS})

if(WITHOUT_ADDONS)
  add_executable(without_addons without_addons.c)
  klgen_add_kernels(without_addons scale.yaml DEFINES FACTOR=1)
endif()

if(WITH_FORTRAN)
  enable_language(Fortran)
  add_executable(in_fortran main.f90)
  klgen_add_kernels(in_fortran scale.yaml DEFINES FACTOR=1)
endif()
