add_executable(fuzz_generator fuzz.c generator.c)
target_link_libraries(fuzz_generator PRIVATE klgen_parts kl_cli kl_core)
add_executable(fuzz_runtime fuzz.c runtime.c)
target_link_libraries(fuzz_runtime PRIVATE kltune_parts kl_cli kl_launch kl_core typical_devices)
if(KLGEN_SANITIZE MATCHES fuzzer)
  set_property(TARGET fuzz_generator fuzz_runtime PROPERTY LINK_OPTIONS
               -fsanitize=${KLGEN_SANITIZE},fuzzer LINKER:--wrap=_exit)
else()
  # They link only with libFuzzer, and stay in the build for clang-tidy.
  set_property(TARGET fuzz_generator fuzz_runtime PROPERTY EXCLUDE_FROM_ALL ON)
endif()
