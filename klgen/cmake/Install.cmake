# What `cmake --install` and CPack give. Nothing installed names the prefix, so it can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/klgen")
set(staged "${PROJECT_BINARY_DIR}/share")

# What was linked from outside the loader's folders, as libclang often is, must still be found.
set_target_properties(kl PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS kl EXPORT klgen INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY runtime/include/kl runtime/addons/loops/include/kl TYPE INCLUDE)
if(TARGET kl-nvrtc)
  set_target_properties(kl-nvrtc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS kl-nvrtc DESTINATION "${CMAKE_INSTALL_LIBDIR}/klgen")
endif()
if(TARGET kl_intercept)
  install(TARGETS kl_intercept EXPORT klgen)
  install(DIRECTORY runtime/addons/intercept/include/kl TYPE INCLUDE)
endif()
# CMAKE_INSTALL_DOCDIR may be that of a project that includes klgen.
install(FILES README.md CHANGELOG.md LICENSE DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/klgen")
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/klgen")

# klgen_install_program(<program>) installs it, with the man pages and bash completion that it writes
# itself. Where it cannot run, its twin beside KLGEN_EXECUTABLE writes them.
function(klgen_install_program program)
  set_target_properties(${program} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${program} EXPORT klgen)

  set(folder "${staged}/${program}-manual")
  if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
    cmake_path(REPLACE_FILENAME KLGEN_EXECUTABLE ${program} OUTPUT_VARIABLE writer)
    execute_process(COMMAND "${writer}" --write-manual "${folder}" RESULT_VARIABLE failed ERROR_QUIET)
    if(failed)
      message(WARNING "The man pages and completion of ${program} are left out. A cross build needs "
                      "CMAKE_CROSSCOMPILING_EMULATOR for them, or a ${program} beside KLGEN_EXECUTABLE.")
      return()
    endif()
  else()
    add_custom_command(OUTPUT "${folder}/${program}" COMMAND ${program} --write-manual "${folder}"
                       DEPENDS ${program} VERBATIM)
    add_custom_target(${program}_manual ALL DEPENDS "${folder}/${program}")
  endif()
  install(DIRECTORY "${folder}/man1" DESTINATION "${CMAKE_INSTALL_MANDIR}")
  install(FILES "${folder}/${program}" DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
endfunction()

file(MAKE_DIRECTORY "${staged}")
set(pc_programs "")
if(TARGET klgen)
  klgen_install_program(klgen)
  if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
    add_custom_command(OUTPUT "${staged}/spec.schema.json" COMMAND klgen schema > "${staged}/spec.schema.json"
                       DEPENDS klgen VERBATIM)
    add_custom_target(klgen_schema ALL DEPENDS "${staged}/spec.schema.json")
    install(FILES "${staged}/spec.schema.json" DESTINATION "${CMAKE_INSTALL_DATADIR}/klgen")
  endif()
  set(pc_programs "klgen=\${bindir}/klgen\n")
endif()
if(TARGET kltune)
  klgen_install_program(kltune)
  string(APPEND pc_programs "kltune=\${bindir}/kltune\n")
endif()

install(EXPORT klgen NAMESPACE klgen:: FILE klgenTargets.cmake DESTINATION "${package_folder}")
# Every release runs what an earlier one did.
write_basic_package_version_file("${staged}/klgenConfigVersion.cmake" COMPATIBILITY AnyNewerVersion)
install(FILES klgen/cmake/klgenConfig.cmake klgen/cmake/KlgenAddKernels.cmake
              klgen/cmake/KlgenArchitectures.cmake klgen/cmake/KlgenIntercept.cmake
              klgen/cmake/KlgenUses.cmake
              "${staged}/klgenConfigVersion.cmake" DESTINATION "${package_folder}")

foreach(folder BINDIR INCLUDEDIR LIBDIR)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_${folder} BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig"
             OUTPUT_VARIABLE pc_${folder})
endforeach()
set(pc_libraries "")
if(KLGEN_STATIC)
  set(pc_libraries " -lpthread -ldl -lm -Wl,-z,nodelete")
endif()
configure_file(klgen/cmake/klgen.pc.in "${staged}/klgen.pc" @ONLY)
install(FILES "${staged}/klgen.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
if(TARGET kl_intercept)
  configure_file(klgen/cmake/klgen-intercept.pc.in "${staged}/klgen-intercept.pc" @ONLY)
  install(FILES "${staged}/klgen-intercept.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_SOURCE_GENERATOR "")
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_FILE_NAME "klgen-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_PACKAGE_CONTACT "The klgen authors" CACHE STRING "The packages' maintainer")
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
      "klgen generates a C function for each CUDA kernel, libkl compiles and launches\nit, and kltune finds its fastest configuration. NVIDIA's driver and NVRTC are\nlooked for at run time.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  # The CPU location compiles at run time. Each brings a C compiler for the stubs, and the headers of
  # libc and libstdc++.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++ | clang")
  # libclang's own headers, such as stddef.h, are not in the library's package.
  if(TARGET klgen AND KLGEN_CLANG_INCLUDE_DIR MATCHES "^/usr/lib/llvm-([0-9]+)/")
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libclang-common-${CMAKE_MATCH_1}-dev")
  endif()
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, cmake, pkg-config")
  include(CPack)
endif()
