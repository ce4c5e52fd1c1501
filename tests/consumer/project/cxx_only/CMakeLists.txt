add_executable(in_cxx main.cpp)
