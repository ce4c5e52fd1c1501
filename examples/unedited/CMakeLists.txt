cmake_minimum_required(VERSION 3.22)
project(unedited CUDA)
add_executable(app main.cu)

find_package(klgen REQUIRED)
klgen_add_kernels(app INTERCEPT)
