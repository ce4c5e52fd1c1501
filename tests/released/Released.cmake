foreach(version 0.1)
  set(name released_${version})
  add_executable(${name}_old released/${version}/program.c released/${version}/every_key.kl.c)
  target_link_libraries(${name}_old PRIVATE klgen::kl)
  # A copy, or the stubs beside it would be included.
  configure_file(released/${version}/program.c ${name}.c COPYONLY)
  add_executable(${name}_new "${CMAKE_CURRENT_BINARY_DIR}/${name}.c")
  klgen_add_kernels(${name}_new released/${version}/every_key.yaml WISDOM released/${version} ARCHITECTURES 90)
  set(parts programs stored)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND CMAKE_BUILD_TYPE MATCHES Deb)
    list(APPEND parts abi)
  endif()
  foreach(part IN LISTS parts)
    add_test(NAME ${name}_${part} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/released/run" ${version} ${part})
    set_property(TEST ${name}_${part} PROPERTY ENVIRONMENT "KLTUNE=$<TARGET_FILE:kltune>" "LIBKL=$<TARGET_FILE:kl>"
                 "FAKE_DRIVER=$<TARGET_FILE_DIR:fake_cuda>" "OLD_STUBS=$<TARGET_FILE:${name}_old>"
                 "NEW_STUBS=$<TARGET_FILE:${name}_new>")
  endforeach()
endforeach()
