# What `cmake --install` and CPack give. Nothing installed names the prefix, so it can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/klgen")
set(staged "${PROJECT_BINARY_DIR}/share")

# What was linked from outside the loader's folders, as libclang often is, must still be found.
set_target_properties(kl PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS kl EXPORT klgen INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY runtime/include/kl runtime/addons/loops/include/kl TYPE INCLUDE)
# CMAKE_INSTALL_DOCDIR may be that of a project that includes klgen.
install(FILES README.md LICENSE DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/klgen")
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/klgen")

# klgen_install_program(<program> <summary> <usage.txt> [<COMMAND.txt>...]) installs it, with man
# pages and bash completion made from the texts that its --help prints.
function(klgen_install_program program summary)
  find_program(KLGEN_AWK awk REQUIRED)
  set(scripts "${PROJECT_SOURCE_DIR}/cli")
  set(awk "${KLGEN_AWK}" -v "program=${program}" -f "${scripts}/usage.awk")
  set(pages)
  foreach(text IN LISTS ARGN)
    cmake_path(GET text STEM command)
    string(REPLACE "-usage" "" page "${program}-${command}")
    add_custom_command(
      OUTPUT "${staged}/${page}.1"
      COMMAND ${awk} -f "${scripts}/manual.awk" "output=${staged}/${page}.1" "page=${page}"
              "summary=${summary}" "version=${PROJECT_VERSION}" "${text}"
      DEPENDS "${text}" "${scripts}/usage.awk" "${scripts}/manual.awk"
      VERBATIM)
    list(APPEND pages "${staged}/${page}.1")
  endforeach()
  add_custom_command(
    OUTPUT "${staged}/${program}.bash"
    COMMAND ${awk} -f "${scripts}/completion.awk" "output=${staged}/${program}.bash" ${ARGN}
    DEPENDS ${ARGN} "${scripts}/usage.awk" "${scripts}/completion.awk"
    VERBATIM)
  add_custom_target(${program}_manual ALL DEPENDS ${pages} "${staged}/${program}.bash")

  set_target_properties(${program} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${program} EXPORT klgen)
  install(FILES ${pages} DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
  install(FILES "${staged}/${program}.bash" RENAME ${program}
          DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
endfunction()

file(MAKE_DIRECTORY "${staged}")
set(pc_programs "")
if(TARGET klgen)
  klgen_install_program(klgen "turn CUDA kernels into typed C functions"
                        "${PROJECT_SOURCE_DIR}/templates/usage.txt")
  install(FILES klgen/spec.schema.json DESTINATION "${CMAKE_INSTALL_DATADIR}/klgen")
  set(pc_programs "klgen=\${bindir}/klgen\n")
endif()
if(TARGET kltune)
  file(GLOB texts CONFIGURE_DEPENDS templates/kltune/*.txt)
  set(usages)
  foreach(text IN LISTS texts)
    file(STRINGS "${text}" usage REGEX "^Usage:")
    if(usage)
      list(APPEND usages "${text}")
    endif()
  endforeach()
  klgen_install_program(kltune "tune CUDA kernels and keep the results as wisdom" ${usages})
  string(APPEND pc_programs "kltune=\${bindir}/kltune\n")
endif()

install(EXPORT klgen NAMESPACE klgen:: FILE klgenTargets.cmake DESTINATION "${package_folder}")
# Every release runs what an earlier one did.
write_basic_package_version_file("${staged}/klgenConfigVersion.cmake" COMPATIBILITY AnyNewerVersion)
install(FILES klgen/cmake/klgenConfig.cmake klgen/cmake/KlgenAddKernels.cmake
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
