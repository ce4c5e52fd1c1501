add_executable(planted planted/choose.c planted/generate.c planted/judge.c planted/main.c planted/run.c
                       planted/tables.c)
klgen_embed_templates(planted planted_kernels "${CMAKE_CURRENT_LIST_DIR}/kernels" *)
target_link_libraries(planted PRIVATE klgen::kl m)
add_dependencies(planted kltune)

# One rotation of the seeds, which has every kind of fault.
add_test(NAME planted COMMAND planted $<TARGET_FILE:kltune> 0 28 2)
add_test(NAME planted_faults_show COMMAND planted --pin 0 28 2)
# Captured in place, and wrong only when it is not.
add_test(NAME planted_in_place COMMAND planted $<TARGET_FILE:kltune> 83 1 1)
set_tests_properties(planted planted_faults_show planted_in_place PROPERTIES ENVIRONMENT KERNEL_LAUNCHER_LOCATION=host PROCESSORS 2)
