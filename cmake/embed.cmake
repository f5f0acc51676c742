# polyglow_embed(NAME FILE...) makes the library polyglow_NAME. Its header embedded/NAME.hpp declares
# std::string_view polyglow::embedded::NAME(std::string_view file_name).
# That function returns the contents of the FILE with that name, so the names must differ even across folders.
# The build runs this same file as a script to write the source.

if(CMAKE_SCRIPT_MODE_FILE)
  set(cases "")
  foreach(path IN LISTS FILES)
    get_filename_component(file "${path}" NAME)
    file(SIZE "${path}" size)
    file(READ "${path}" hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
    string(APPEND cases "  if (file == \"${file}\") return {\"${bytes}\", ${size}};\n")
  endforeach()
  file(WRITE "${OUTPUT}"
       "#include \"embedded/${NAME}.hpp\"\n#include <stdexcept>\n#include <string>\n"
       "std::string_view polyglow::embedded::${NAME}(std::string_view file) {\n${cases}"
       "  throw std::logic_error(std::string(file) + \" is not embedded\");\n}\n")
  return()
endif()

function(polyglow_embed name)
  set(root "${PROJECT_BINARY_DIR}/generated/${name}")
  file(CONFIGURE OUTPUT "${root}/embedded/${name}.hpp" CONTENT
       "#pragma once\n#include <string_view>\nnamespace polyglow::embedded {\nstd::string_view ${name}(std::string_view file);\n}\n")
  add_custom_command(
    OUTPUT "${root}/${name}.cpp"
    COMMAND "${CMAKE_COMMAND}" "-DNAME=${name}" "-DFILES=${ARGN}" "-DOUTPUT=${root}/${name}.cpp"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${ARGN} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    COMMENT "Embedding ${name}"
    VERBATIM)
  add_library(polyglow_${name} STATIC "${root}/${name}.cpp")
  target_include_directories(polyglow_${name} SYSTEM PUBLIC "${root}")
endfunction()
