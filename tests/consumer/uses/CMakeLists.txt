# Each target gets a source that writes the kernel's variable in another way, and must not build.
cmake_minimum_required(VERSION 3.22)
project(uses LANGUAGES CUDA CXX)
find_package(klgen REQUIRED)
add_subdirectory(own)
target_sources(from_parent PRIVATE own/writes.cu)
klgen_add_kernels(called_above own/table.yaml)
