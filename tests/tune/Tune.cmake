add_library(tuned_kernels OBJECT)
klgen_add_kernels(tuned_kernels tune/probed.yaml tune/tuned.yaml)
add_library(automatic_kernels OBJECT)
klgen_add_kernels(automatic_kernels tune/automatic.yaml)
add_executable(tuned_app tune/app.c)
target_link_libraries(tuned_app PRIVATE tuned_kernels)

add_library(tune_spy MODULE tune/spy.c)
target_compile_definitions(tune_spy PRIVATE _GNU_SOURCE)

add_criterion_test(tune_tests
  SOURCES tune/automatic.c tune/capturing.c tune/cluster.c tune/debugging.c tune/fixture.c tune/launchers.c
          tune/leftovers.c tune/meaning.c tune/probing.c tune/renewing.c tune/tuning.c tune/turns.c
  LIBRARIES automatic_kernels meaning_kernels tuned_kernels klgen_jansson)
add_dependencies(tune_tests kltune tuned_app tune_spy fake_cuda)
set(tune_helpers "TUNED_APP=$<TARGET_FILE:tuned_app>" "SPY=$<TARGET_FILE:tune_spy>")
set_property(TEST tune_tests APPEND PROPERTY ENVIRONMENT ${tune_helpers}
             "FAKE_DRIVER=$<TARGET_FILE_DIR:fake_cuda>")
add_test(NAME gpu_tune_tests COMMAND tune_tests --verbose)
set_tests_properties(gpu_tune_tests PROPERTIES SKIP_REGULAR_EXPRESSION "there is no GPU" ENVIRONMENT
  "TUNE_LOCATION=device;KLTUNE=$<TARGET_FILE:kltune>;${tune_helpers}")

add_criterion_test(tuner_unit_tests SOURCES tune/round_trip.c tune/statistics.c
                   LIBRARIES kltune_parts kl_cli kl_launch kl_core typical_devices)
