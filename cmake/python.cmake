# The extension module polyglow._engine, and what a wheel holds besides the Python sources.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

polyglow_module(app/python PYTHON USES app/hosted)
set_target_properties(polyglow_python PROPERTIES OUTPUT_NAME _engine)
if(POLYGLOW_WINDOW AND NOT WIN32)
  target_sources(polyglow_python PRIVATE render/no_desktop_context.cpp)
endif()
if(NOT WIN32)
  # It exports nothing but its entry point, so that its HDF5 cannot clash with that of h5py.
  target_link_options(polyglow_python PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
endif()

if(SKBUILD)
  install(TARGETS polyglow_python LIBRARY DESTINATION polyglow)
  polyglow_install_licences("${SKBUILD_METADATA_DIR}/licenses" ${POLYGLOW_COMPILED_IN} libhdf5-dev|hdf5)
  install(FILES "${nanobind_ROOT}/../LICENSE" DESTINATION "${SKBUILD_METADATA_DIR}/licenses" RENAME nanobind.txt OPTIONAL)
endif()
