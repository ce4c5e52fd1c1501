set(kltune_libraries kltune_parts kl_cli kl_launch kl_core typical_devices)
add_criterion_test(export_tests SOURCES export/expressions.c export/import.c LIBRARIES ${kltune_libraries})

# tests/run makes this environment, from requirements.txt.
set(KLGEN_TEST_PYTHON "" CACHE FILEPATH "A Python that has Kernel Tuner, to test exported scripts")
add_executable(export_compile export/compile.c)
target_link_libraries(export_compile PRIVATE ${kltune_libraries})
if(KLGEN_TEST_PYTHON AND TARGET example_convolution)
  add_test(NAME export_scripts COMMAND "${KLGEN_TEST_PYTHON}" -B "${CMAKE_CURRENT_LIST_DIR}/scripts.py" -v)
  set_property(TEST export_scripts PROPERTY ENVIRONMENT "KLTUNE=$<TARGET_FILE:kltune>"
               "COMPILE=$<TARGET_FILE:export_compile>" "CONVOLUTION=$<TARGET_FILE:example_convolution>"
               "FAKE_CUDA=$<TARGET_FILE_DIR:fake_cuda>" "CUDA_HOME=${KLGEN_CUDA_ROOT}")
endif()
