# `cmake --install`, the CMake package, and CPack's .deb and tarball. Nothing installed names its own prefix.

include(CMakePackageConfigHelpers)

install(TARGETS polyglow)
install(TARGETS polyglow_library EXPORT polyglow)
install(FILES app/library/polyglow.hpp DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/polyglow")

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/polyglow")
install(EXPORT polyglow NAMESPACE polyglow:: FILE polyglow-config.cmake DESTINATION "${package_folder}")
write_basic_package_version_file(polyglow-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/polyglow-config-version.cmake" DESTINATION "${package_folder}")

install(FILES README.md CHANGELOG.md LICENSE NOTICES.md TYPE DOC)
polyglow_install_licences("${CMAKE_INSTALL_DOCDIR}/licenses" ${POLYGLOW_COMPILED_IN} libimgui-dev|imgui libcli11-dev|cli11)
install(DIRECTORY docs examples TYPE DOC PATTERN __pycache__ EXCLUDE)
install(DIRECTORY assets TYPE DOC FILES_MATCHING PATTERN *.toml PATTERN *.cl)

if(WIN32)
  set(CPACK_GENERATOR ZIP)
else()
  set(CPACK_GENERATOR DEB TGZ)
  install(FILES LICENSE TYPE DOC RENAME copyright)
  install(FILES assets/polyglow.svg DESTINATION "${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps")
  if(POLYGLOW_WINDOW)
    install(FILES assets/polyglow.desktop DESTINATION "${CMAKE_INSTALL_DATADIR}/applications")
  endif()
  # The program writes its own man page, so that it cannot fall behind the options.
  if(NOT CMAKE_CROSSCOMPILING)
    install(CODE "execute_process(COMMAND \"$<TARGET_FILE:polyglow>\" --manual COMMAND gzip -9n
                  OUTPUT_FILE \"${PROJECT_BINARY_DIR}/polyglow.1.gz\" COMMAND_ERROR_IS_FATAL ANY)")
    install(FILES "${PROJECT_BINARY_DIR}/polyglow.1.gz" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
  endif()
endif()

set(CPACK_PACKAGE_CONTACT "The Polyglow project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "N-body simulation and viewer for every GPU")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Polyglow simulates gravitating particles on GPUs of any vendor, or on the CPU,
and shows them live. This package has the program, and the library with its
header and CMake package.")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_PACKAGE_FILE_NAME "polyglow-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# dpkg-shlibdeps adds the libraries that are linked. Drivers are loaded at run time, so they must be named here.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "pocl-opencl-icd | opencl-icd, libgl1-mesa-dri")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ffmpeg, xdg-utils")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS openmpi-bin)
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
