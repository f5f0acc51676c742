if(WIN32 OR NOT POLYGLOW_WINDOW)
  message(FATAL_ERROR "The tests need Linux and the window; turn POLYGLOW_TESTS off")
endif()
find_package(GTest REQUIRED)

# The tests look for the programs beside themselves.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

set(shims sharing_layer/sharing_layer helpers/slow_layer helpers/fault_layer helpers/disguise_layer helpers/source_layer
          helpers/egl_shuffler helpers/full_disk)
foreach(path IN LISTS shims)
  get_filename_component(shim "${path}" NAME)
  add_library(${shim} MODULE ${path}.cpp)
  target_link_libraries(${shim} PRIVATE polyglow_options)
endforeach()
target_link_libraries(sharing_layer PRIVATE OpenGL::OpenGL OpenGL::GLX OpenGL::EGL)

add_executable(per_thread_interop ../examples/per_thread_interop.cpp)
target_link_libraries(per_thread_interop PRIVATE polyglow_options OpenCL::OpenCL glfw OpenGL::OpenGL OpenGL::GLX X11::X11)

add_executable(drop_file helpers/drop_file.cpp)
target_link_libraries(drop_file PRIVATE polyglow_options X11::X11)

add_executable(rule_breaker sharing_layer/rule_breaker.cpp)
target_link_libraries(rule_breaker PRIVATE polyglow_engine)

file(GLOB support_files CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_files})
target_link_libraries(test_support PUBLIC polyglow_engine polyglow_io)

add_executable(tree_step helpers/tree_step.cpp)
target_link_libraries(tree_step PRIVATE test_support)

file(GLOB_RECURSE test_files CONFIGURE_DEPENDS unit/*.cpp integration/*.cpp mpi/*.cpp window/*.cpp)
if(NOT (POLYGLOW_MPI AND MPI_CXX_FOUND))
  list(FILTER test_files EXCLUDE REGEX "cluster_test")
endif()
# Apart from their program, so that the longest compilation does not wait for the programs that they run.
add_library(test_cases OBJECT main.cpp ${test_files})
target_link_libraries(test_cases PUBLIC test_support polyglow_bench polyglow_doctor polyglow_ui GTest::gtest GTest::gmock
                      PNG::PNG HDF5::HDF5)
target_compile_definitions(test_cases PRIVATE POLYGLOW_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures"
                           POLYGLOW_EXAMPLES="${PROJECT_SOURCE_DIR}/examples" POLYGLOW_SANITIZE="${POLYGLOW_SANITIZE}")
add_executable(polyglow_tests $<TARGET_OBJECTS:test_cases>)
target_link_libraries(polyglow_tests PRIVATE test_cases)
add_dependencies(polyglow_tests polyglow sharing_layer slow_layer fault_layer disguise_layer egl_shuffler full_disk
                 rule_breaker tree_step drop_file per_thread_interop)

# Those that run the engine within their own process, for scripts/sanitize.
file(GLOB engine_test_files CONFIGURE_DEPENDS unit/app/engine/*.cpp)
foreach(name domain picture playback recovery simulation tree_domains)
  list(APPEND engine_test_files integration/engine/${name}_test.cpp)
endforeach()
add_executable(engine_tests EXCLUDE_FROM_ALL main.cpp ${engine_test_files} helpers/keep_drivers.cpp)
set_source_files_properties(helpers/keep_drivers.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(engine_tests PRIVATE test_support GTest::gtest GTest::gmock PNG::PNG)
add_dependencies(engine_tests fault_layer)

# GoogleTest's and JSON's templates are most of the time that these take to compile.
set_target_properties(test_support test_cases engine_tests PROPERTIES UNITY_BUILD ON)
target_compile_options(test_cases PRIVATE $<$<CONFIG:Release>:-O1>)

# These know only the library's public header. The plug-in's host does not even link to it.
add_library(library_plugin MODULE library/plugin.cpp)
add_executable(plugin_host library/plugin_host.cpp)
add_executable(library_tests main.cpp library/library_test.cpp support/process.cpp)
add_executable(fit_orbit ../examples/fit_orbit/fit_orbit.cpp)
add_executable(benchmark_library benchmarks/library.cpp)
foreach(user library_plugin library_tests fit_orbit benchmark_library)
  target_link_libraries(${user} PRIVATE polyglow_options polyglow::polyglow)
endforeach()
target_link_libraries(plugin_host PRIVATE polyglow_options ${CMAKE_DL_LIBS})
target_link_libraries(library_tests PRIVATE GTest::gtest GTest::gmock OpenGL::OpenGL OpenGL::EGL)
target_compile_options(library_tests PRIVATE $<$<CONFIG:Release>:-O0>)
target_compile_definitions(library_tests PRIVATE POLYGLOW_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
set_target_properties(library_tests PROPERTIES UNITY_BUILD ON)
add_dependencies(library_tests library_plugin plugin_host fault_layer)

# Two headers that give one name different meanings would otherwise link without a word.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ../app/*.hpp ../compute/*.hpp ../platform/*.hpp ../render/*.hpp)
list(FILTER headers EXCLUDE REGEX "glew_loader|toml_library")
list(TRANSFORM headers REPLACE "(.+)" "#include \"\\1\"\n")
string(JOIN "" includes ${headers})
file(CONFIGURE OUTPUT all_headers.cpp CONTENT "${includes}")
add_library(all_headers OBJECT "${CMAKE_CURRENT_BINARY_DIR}/all_headers.cpp")
target_link_libraries(all_headers PRIVATE polyglow_cli)
target_compile_definitions(all_headers PRIVATE POLYGLOW_KNOWS_ENGINE)
target_compile_options(all_headers PRIVATE -O0)

# Other builds compile the fuzz target too, so that it keeps up with the readers.
if(POLYGLOW_SANITIZE MATCHES fuzzer)
  add_executable(fuzz_inputs helpers/fuzz_inputs.cpp)
  target_link_options(fuzz_inputs PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz_inputs OBJECT helpers/fuzz_inputs.cpp)
endif()
target_link_libraries(fuzz_inputs PRIVATE polyglow_io)

add_executable(benchmark_cpu benchmarks/cpu.cpp)
add_executable(benchmark_domains benchmarks/domains.cpp)
add_executable(benchmark_drawing benchmarks/drawing.cpp)
add_executable(benchmark_models benchmarks/models.cpp)
add_executable(benchmark_steps benchmarks/steps.cpp)
add_executable(benchmark_tree benchmarks/tree.cpp)
add_executable(write_cluster benchmarks/write_cluster.cpp)
foreach(benchmark benchmark_cpu benchmark_domains benchmark_drawing benchmark_models benchmark_steps benchmark_tree write_cluster)
  target_link_libraries(${benchmark} PRIVATE test_support)
endforeach()

include(GoogleTest)
gtest_discover_tests(polyglow_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)
gtest_discover_tests(library_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)
