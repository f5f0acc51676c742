# polyglow_module(FOLDER [SHARED] USES folder... LINKS target...) makes a library of the sources in and below a folder, but for
# those that match POLYGLOW_LEFT_OUT. A shared one keeps what it uses to itself.
# The library is named for the last part of FOLDER. Its build fails if one of its files includes a header
# from a folder that it does not use, directly or through another.
# The build runs this same file as a script to check that.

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

function(polyglow_module folder)
  cmake_parse_arguments(PARSE_ARGV 1 module SHARED "" "USES;LINKS;PRIVATE_LINKS")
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
  add_library(polyglow_${name} ${kind} ${sources} "${checked}")
  set_target_properties(polyglow_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(polyglow_${name} ${scope} polyglow_options ${module_LINKS} PRIVATE ${module_PRIVATE_LINKS})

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
