add_criterion_test(report_tests
  SOURCES report/data.c report/fixture.c report/page.c report/wisdom.c LIBRARIES klgen::kl klgen_jansson)
add_dependencies(report_tests kltune)
if(TARGET example_vector_add)
  add_dependencies(report_tests example_vector_add)
  set_property(TEST report_tests APPEND PROPERTY ENVIRONMENT "VECTOR_ADD=$<TARGET_FILE:example_vector_add>")
endif()
