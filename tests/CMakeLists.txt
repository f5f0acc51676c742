if(WIN32 OR NOT POLYGLOW_WINDOW)
  message(FATAL_ERROR "The tests need Linux and the window; turn POLYGLOW_TESTS off")
endif()
find_package(GTest REQUIRED)

# The tests look for the programs beside themselves.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# The tests load these into the program, as OpenCL layers, with LD_PRELOAD or in place of a library.
set(shims sharing_layer/sharing_layer helpers/slow_layer helpers/fault_layer helpers/disguise_layer helpers/source_layer
          helpers/egl_shuffler helpers/full_disk helpers/fake_nvml)
foreach(path IN LISTS shims)
  get_filename_component(shim "${path}" NAME)
  add_library(${shim} MODULE ${path}.cpp)
  target_link_libraries(${shim} PRIVATE polyglow_options)
endforeach()
set_target_properties(fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/nvml")
target_link_libraries(sharing_layer PRIVATE OpenGL::OpenGL OpenGL::GLX OpenGL::EGL)

add_executable(per_thread_interop ../examples/per_thread_interop.cpp)
target_link_libraries(per_thread_interop PRIVATE polyglow_options OpenCL::OpenCL glfw OpenGL::OpenGL OpenGL::GLX X11::X11)

add_executable(drop_file helpers/drop_file.cpp)
target_link_libraries(drop_file PRIVATE polyglow_options X11::X11)

add_executable(rule_breaker sharing_layer/rule_breaker.cpp)
target_link_libraries(rule_breaker PRIVATE polyglow_engine)

file(GLOB support_files CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_files})
set_target_properties(test_support PROPERTIES UNITY_BUILD ON)
target_link_libraries(test_support PUBLIC polyglow_engine polyglow_io)
polyglow_use_precompiled_header(test_support)

add_executable(tree_step helpers/tree_step.cpp)
target_link_libraries(tree_step PRIVATE test_support)

file(GLOB_RECURSE test_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
     unit/*.cpp integration/*.cpp mpi/*.cpp window/*.cpp)
if(NOT (POLYGLOW_MPI AND MPI_CXX_FOUND))
  list(FILTER test_files EXCLUDE REGEX "^mpi/")
endif()

# polyglow_test_cases(NAME FILE...) compiles test files as one unit, because the templates of GoogleTest and JSON take
# most of the time of each file. It makes an object library, so that this long compilation need not wait until the
# programs that the tests run are linked.
function(polyglow_test_cases name)
  add_library(${name} OBJECT main.cpp ${ARGN})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON)
  target_link_libraries(${name} PUBLIC test_support GTest::gtest GTest::gmock HDF5::HDF5)
  polyglow_compile_as_front_end(${name})
  target_compile_definitions(${name} PRIVATE POLYGLOW_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures"
                             POLYGLOW_EXAMPLES="${PROJECT_SOURCE_DIR}/examples" POLYGLOW_SANITIZE="${POLYGLOW_SANITIZE}")
endfunction()

polyglow_test_cases(test_cases ${test_files})
target_link_libraries(test_cases PUBLIC polyglow_cli)
add_executable(polyglow_tests $<TARGET_OBJECTS:test_cases>)
target_link_libraries(polyglow_tests PRIVATE test_cases)
add_dependencies(polyglow_tests polyglow sharing_layer slow_layer fault_layer disguise_layer egl_shuffler full_disk
                 fake_nvml rule_breaker tree_step drop_file per_thread_interop)

# These programs know only the library's public header. The plug-in's host does not even link to the library.
add_library(library_plugin MODULE library/plugin.cpp)
add_executable(plugin_host library/plugin_host.cpp)
add_executable(library_tests main.cpp library/library_test.cpp library/results_test.cpp support/process.cpp)
add_executable(fit_orbit ../examples/fit_orbit/fit_orbit.cpp)
add_executable(benchmark_library benchmarks/library.cpp)
foreach(user library_plugin library_tests fit_orbit benchmark_library)
  target_link_libraries(${user} PRIVATE polyglow_options polyglow::polyglow)
endforeach()
target_link_libraries(plugin_host PRIVATE polyglow_options ${CMAKE_DL_LIBS})
target_link_libraries(library_tests PRIVATE GTest::gtest GTest::gmock OpenGL::OpenGL OpenGL::EGL)
target_compile_options(library_tests PRIVATE -O0)
target_compile_definitions(library_tests PRIVATE POLYGLOW_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
set_target_properties(library_tests PROPERTIES UNITY_BUILD ON)
add_dependencies(library_tests library_plugin plugin_host fault_layer)

# All headers are compiled together, because two that give one name different meanings would link with no error.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ../app/*.hpp ../compute/*.hpp ../platform/*.hpp ../render/*.hpp)
list(FILTER headers EXCLUDE REGEX "glew_loader|toml_library|toml_text|comm/mpi/|app/python/")
list(TRANSFORM headers REPLACE "(.+)" "#include \"\\1\"\n")
string(JOIN "" includes ${headers})
file(CONFIGURE OUTPUT all_headers.cpp CONTENT "${includes}")
add_library(all_headers OBJECT "${CMAKE_CURRENT_BINARY_DIR}/all_headers.cpp")
target_link_libraries(all_headers PRIVATE polyglow_cli)
target_compile_definitions(all_headers PRIVATE POLYGLOW_KNOWS_ENGINE)
target_compile_options(all_headers PRIVATE -O0)

# Every build compiles the fuzz target, so that it keeps up with the readers. Only Clang can link it.
if(POLYGLOW_SANITIZE MATCHES address AND CMAKE_CXX_COMPILER_ID MATCHES Clang)
  add_executable(fuzz_inputs)
  target_link_options(fuzz_inputs PRIVATE -fsanitize=fuzzer)
  # Only the readers report their coverage and check every pointer for undefined behaviour. Elsewhere, that would
  # double the time of the build, and mostly repeat AddressSanitizer's checks.
  target_compile_options(polyglow_io PRIVATE -fsanitize=undefined -fsanitize-coverage=inline-8bit-counters,pc-table)
else()
  add_library(fuzz_inputs OBJECT)
endif()
target_sources(fuzz_inputs PRIVATE fuzz/fuzz_inputs.cpp fuzz/mutator.cpp)
target_link_libraries(fuzz_inputs PRIVATE polyglow_io HDF5::HDF5)
target_compile_options(fuzz_inputs PRIVATE -O0)

foreach(name cpu domains drawing exploring models steps tree)
  add_executable(benchmark_${name} benchmarks/${name}.cpp)
  target_link_libraries(benchmark_${name} PRIVATE test_support)
endforeach()
add_executable(write_cluster benchmarks/write_cluster.cpp)
target_link_libraries(write_cluster PRIVATE test_support)

if(POLYGLOW_SANITIZE)
  # Optimising instrumented code takes longer than it saves in the tests, except for the host's numerical code, and for
  # the readers where they are tested and fuzzed.
  set(optimised polyglow_model polyglow_settings polyglow_domain)
  if(POLYGLOW_SANITIZE MATCHES address)
    list(APPEND optimised polyglow_io)
  endif()
  foreach(library IN LISTS optimised)
    target_compile_options(${library} PRIVATE -O1)
    set_target_properties(${library} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
  endforeach()

  # sanitized_tests is the part of the suite that scripts/sanitize runs.
  set(engine "integration/engine/(picture|playback|recovery|simulation|tree_domains)_test")
  if(POLYGLOW_SANITIZE MATCHES thread)
    # These tests start threads in their own process, and need no other program.
    list(FILTER test_files INCLUDE REGEX "^(${engine}|unit/app/engine/|unit/compute/(comm|device|domain|tree)/)")
    polyglow_test_cases(sanitized_cases ${test_files})
  else()
    list(FILTER test_files INCLUDE REGEX "^(${engine}|unit/|mpi/)")
    polyglow_test_cases(sanitized_cases ${test_files})
    target_link_libraries(sanitized_cases PUBLIC polyglow_cli)
  endif()
  add_executable(sanitized_tests $<TARGET_OBJECTS:sanitized_cases>)
  target_link_libraries(sanitized_tests PRIVATE sanitized_cases)
  add_dependencies(sanitized_tests fault_layer)
  if(NOT POLYGLOW_SANITIZE MATCHES thread)
    add_dependencies(sanitized_tests polyglow disguise_layer full_disk)
  endif()

  # These two are not instrumented, because the sanitizers call them while they start.
  add_library(sanitizer_options OBJECT helpers/sanitizer_options.cpp)
  target_compile_definitions(sanitizer_options PRIVATE POLYGLOW_SUPPRESSIONS="${CMAKE_CURRENT_SOURCE_DIR}/support")
  add_library(keep_drivers OBJECT helpers/keep_drivers.cpp)
  foreach(program polyglow polyglow_tests sanitized_tests rule_breaker tree_step per_thread_interop)
    target_sources(${program} PRIVATE $<TARGET_OBJECTS:sanitizer_options> $<TARGET_OBJECTS:keep_drivers>)
  endforeach()
  # The library's tests must really unload their plug-in.
  foreach(program library_tests plugin_host)
    target_sources(${program} PRIVATE $<TARGET_OBJECTS:sanitizer_options>)
  endforeach()
endif()

include(GoogleTest)
gtest_discover_tests(polyglow_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)
gtest_discover_tests(library_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)
