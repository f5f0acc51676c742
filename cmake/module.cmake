# polyglow_module(FOLDER [SHARED | PYTHON] USES folder... LINKS target... PRIVATE_LINKS target...)
#
# Makes a library from the sources in and below FOLDER, except those that match POLYGLOW_LEFT_OUT. The library is
# named for the last part of FOLDER. A shared library does not pass on what it uses to those that link to it.
# With PYTHON, it is an extension module.
#
# The build fails if a file includes a header from a folder that the library does not use, directly or through
# another library. To check that, the build runs this same file as a script.

if(CMAKE_SCRIPT_MODE_FILE)
  cmake_policy(VERSION 3.22)
  foreach(path IN LISTS FILES)
    file(STRINGS "${path}" lines REGEX "^#include \"(app|compute|platform|render)/")
    foreach(line IN LISTS lines)
      string(REGEX REPLACE "^#include \"(platform|render|[a-z]+/[a-z]+)/.*" "\\1" folder "${line}")
      if(NOT folder IN_LIST ALLOWED)
        message(FATAL_ERROR "${path} may not depend on ${folder}: see docs/architecture.md")
      endif()
    endforeach()
  endforeach()
  file(TOUCH "${OUTPUT}")
  return()
endif()

option(POLYGLOW_PRECOMPILE "Precompile the library headers that most files include" OFF)
set(POLYGLOW_FRONT_END_FLAGS "" CACHE STRING "Extra compiler flags for the front ends, such as a lower optimisation level")

# These parse options, lay out panels and write reports. They have no loops that a run's speed depends on.
set(POLYGLOW_FRONT_ENDS app/bench app/cli app/doctor app/python app/ui)

if(POLYGLOW_PRECOMPILE)
  file(CONFIGURE OUTPUT generated/precompiled.cpp CONTENT "")
  add_library(polyglow_precompiled OBJECT "${PROJECT_BINARY_DIR}/generated/precompiled.cpp")
  target_link_libraries(polyglow_precompiled PRIVATE polyglow_options)
  target_precompile_headers(polyglow_precompiled PRIVATE "${CMAKE_CURRENT_LIST_DIR}/precompiled.hpp")
endif()

# Makes the target read the precompiled header, if there is one. The two must be compiled with the same flags.
function(polyglow_use_precompiled_header target)
  if(POLYGLOW_PRECOMPILE)
    target_precompile_headers(${target} REUSE_FROM polyglow_precompiled)
  endif()
endfunction()

# Compiles the target with POLYGLOW_FRONT_END_FLAGS. The precompiled header fits only if there are none, and
# never fits the Python module, which nanobind gives flags of its own.
function(polyglow_compile_as_front_end target)
  if(POLYGLOW_FRONT_END_FLAGS)
    target_compile_options(${target} PRIVATE "SHELL:${POLYGLOW_FRONT_END_FLAGS}")
  elseif(NOT target STREQUAL "polyglow_python")
    polyglow_use_precompiled_header(${target})
  endif()
endfunction()

function(polyglow_module folder)
  cmake_parse_arguments(PARSE_ARGV 1 module "SHARED;PYTHON" "" "USES;LINKS;PRIVATE_LINKS")
  get_filename_component(name "${folder}" NAME)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/*.[ch]pp")
  set(checked "${PROJECT_BINARY_DIR}/generated/${name}.checked")
  file(GLOB_RECURSE sources RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/${folder}/*.[ch]pp")
  list(FILTER sources EXCLUDE REGEX "${POLYGLOW_LEFT_OUT}")
  set(kind STATIC)
  set(scope PUBLIC)
  if(module_SHARED)
    set(kind SHARED)
    set(scope PRIVATE)
  endif()
  if(module_PYTHON)
    set(scope PRIVATE)
    nanobind_add_module(polyglow_${name} STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS ${sources} "${checked}")
  else()
    add_library(polyglow_${name} ${kind} ${sources} "${checked}")
  endif()
  set_target_properties(polyglow_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(polyglow_${name} ${scope} polyglow_options ${module_LINKS} PRIVATE ${module_PRIVATE_LINKS})
  if(folder IN_LIST POLYGLOW_FRONT_ENDS)
    polyglow_compile_as_front_end(polyglow_${name})
  else()
    polyglow_use_precompiled_header(polyglow_${name})
  endif()

  set(allowed "${folder}")
  foreach(used IN LISTS module_USES)
    get_filename_component(used_name "${used}" NAME)
    target_link_libraries(polyglow_${name} ${scope} polyglow_${used_name})
    get_target_property(inherited polyglow_${used_name} POLYGLOW_FOLDERS)
    list(APPEND allowed ${inherited})
  endforeach()
  set_target_properties(polyglow_${name} PROPERTIES POLYGLOW_FOLDERS "${allowed}")
  add_custom_command(
    OUTPUT "${checked}"
    COMMAND "${CMAKE_COMMAND}" "-DFILES=${files}" "-DALLOWED=${allowed}" "-DOUTPUT=${checked}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${files}
    COMMENT "Checking the includes of ${folder}"
    VERBATIM)
endfunction()
