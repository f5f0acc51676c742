cmake_minimum_required(VERSION 3.22)
project(polyglow VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The program and the shared library are linked from the same objects.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# A unity build compiles each target as a single unit, so that a clash of names never depends on the batches.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

option(POLYGLOW_WERROR "Treat warnings as errors" OFF)
option(POLYGLOW_WINDOW "Build the window; without it, GLFW, GLEW, Dear ImGui and X11 are not needed" ON)
option(POLYGLOW_MPI "Use MPI if it is found" ON)
option(POLYGLOW_TESTS "Build the tests and benchmarks" OFF)
set(POLYGLOW_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize")

include(GNUInstallDirs)
include(cmake/dependencies.cmake)

add_library(polyglow_options INTERFACE)
target_include_directories(polyglow_options INTERFACE "${PROJECT_SOURCE_DIR}")
# When GCC 12 vectorises straight-line code, it drops the rounding of a pair of doubles to floats and back. That would lose the
# residues of extended precision.
target_compile_options(polyglow_options INTERFACE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)
target_compile_definitions(polyglow_options INTERFACE POLYGLOW_VERSION="${PROJECT_VERSION}")
if(MSVC)
  target_compile_options(polyglow_options INTERFACE /utf-8 /bigobj /Zc:preprocessor)
else()
  target_compile_options(polyglow_options INTERFACE -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                         -fno-semantic-interposition $<$<BOOL:${POLYGLOW_WERROR}>:-Werror>)
endif()
if(WIN32)
  target_compile_definitions(polyglow_options INTERFACE NOMINMAX=1 WIN32_LEAN_AND_MEAN)
endif()
target_link_libraries(polyglow_options INTERFACE glm::glm fmt::fmt Threads::Threads)
if(POLYGLOW_SANITIZE)
  target_compile_options(polyglow_options INTERFACE -fsanitize=${POLYGLOW_SANITIZE} -fno-omit-frame-pointer)
  target_link_options(polyglow_options INTERFACE -fsanitize=${POLYGLOW_SANITIZE})
endif()

include(cmake/embed.cmake)
file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS kernels/*)
file(GLOB shader_files CONFIGURE_DEPENDS shaders/*)
file(GLOB scene_files CONFIGURE_DEPENDS assets/*.toml assets/*.cl)
file(GLOB picture_files CONFIGURE_DEPENDS assets/pictures/*.png)
polyglow_embed(pictures ${picture_files})
polyglow_embed(references "${PROJECT_SOURCE_DIR}/assets/reference-results.json")
polyglow_embed(scenes ${scene_files})
polyglow_embed(kernels ${kernel_files})
polyglow_embed(shaders ${shader_files})
polyglow_embed(fonts "${POLYGLOW_FONT}")

include(cmake/module.cmake)
# Some source files are for one system only, or for builds with or without the window. This pattern matches those to leave out.
if(WIN32)
  set(POLYGLOW_LEFT_OUT "/posix_|/egl_context|/glx_context|/no_desktop_context")
elseif(POLYGLOW_WINDOW)
  set(POLYGLOW_LEFT_OUT "/windows_|/wgl_context|/no_desktop_context")
else()
  set(POLYGLOW_LEFT_OUT "/windows_|/wgl_context|/glx_context")
endif()
if(POLYGLOW_WINDOW)
  string(APPEND POLYGLOW_LEFT_OUT "|/no_window")
else()
  string(APPEND POLYGLOW_LEFT_OUT "|^app/ui/|^app/cli/(.*/)?(window|opener)")
endif()

if(NOT (POLYGLOW_MPI AND MPI_CXX_FOUND))
  string(APPEND POLYGLOW_LEFT_OUT "|^compute/comm/mpi/")
endif()

polyglow_module(platform PRIVATE_LINKS polyglow_uv ${CMAKE_DL_LIBS})
polyglow_module(compute/model USES platform PRIVATE_LINKS nanoflann::nanoflann)
polyglow_module(compute/settings USES compute/model)
polyglow_module(compute/device USES compute/model LINKS OpenCL::OpenCL PRIVATE_LINKS polyglow_kernels)
polyglow_module(compute/comm USES compute/device)
polyglow_module(compute/particles USES compute/device)
polyglow_module(compute/tree USES compute/comm compute/particles)
polyglow_module(compute/domain USES compute/tree)
polyglow_module(compute/gravity USES compute/domain)
polyglow_module(compute/integrate USES compute/gravity)
polyglow_module(compute/analysis USES compute/gravity)
polyglow_module(compute/splat USES compute/particles)
polyglow_module(render USES compute/model LINKS polyglow_gl PRIVATE_LINKS polyglow_shaders)
polyglow_module(app/engine USES compute/settings compute/integrate compute/analysis compute/splat render)
polyglow_module(app/io USES compute/settings LINKS nlohmann_json::nlohmann_json
                PRIVATE_LINKS PNG::PNG HDF5::HDF5 ZLIB::ZLIB polyglow_minizip polyglow_utf8 tomlplusplus::tomlplusplus
                              polyglow_stb polyglow_scenes polyglow_fonts)
polyglow_module(app/setup USES app/engine app/io)
polyglow_module(app/bench USES app/engine app/io PRIVATE_LINKS polyglow_pictures polyglow_references)
polyglow_module(app/ui USES app/bench)
polyglow_module(app/doctor USES app/engine app/io)
polyglow_module(app/cli USES app/setup app/ui app/bench app/doctor PRIVATE_LINKS CLI11::CLI11)
polyglow_module(app/library SHARED USES app/setup)

if(POLYGLOW_WINDOW)
  target_link_libraries(polyglow_ui PUBLIC polyglow_imgui glfw GLEW::GLEW ${CMAKE_DL_LIBS} PRIVATE polyglow_fonts polyglow_pictures)
  target_compile_definitions(polyglow_ui PRIVATE GLFW_INCLUDE_NONE POLYGLOW_GLEW)
endif()
if(POLYGLOW_WINDOW AND NOT WIN32)
  target_link_libraries(polyglow_render PRIVATE OpenGL::GLX X11::X11)
  # The library gets a version with no desktop contexts. The linker then never takes glx_context.cpp, so it needs no X11.
  target_sources(polyglow_library PRIVATE render/no_desktop_context.cpp)
  set_property(SOURCE render/glx_context.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
endif()
if(POLYGLOW_MPI AND MPI_CXX_FOUND)
  target_link_libraries(polyglow_comm PRIVATE MPI::MPI_CXX)
  target_compile_definitions(polyglow_comm PRIVATE POLYGLOW_MPI)
  # Only the program joins a cluster. As objects of their own, these stay out of the library, which then needs no MPI.
  set_property(SOURCE compute/comm/launched_cluster.cpp compute/comm/mpi/mpi_cluster.cpp compute/comm/mpi/mpi_communicator.cpp
               PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
endif()

get_filename_component(font_name "${POLYGLOW_FONT}" NAME)
target_compile_definitions(polyglow_fonts INTERFACE POLYGLOW_FONT_FILE="${font_name}")

add_executable(polyglow app/main.cpp)
target_link_libraries(polyglow PRIVATE polyglow_cli)

configure_file(app/library/polyglow.hpp include/polyglow/polyglow.hpp COPYONLY)
add_library(polyglow::polyglow ALIAS polyglow_library)
set_target_properties(polyglow_library PROPERTIES OUTPUT_NAME polyglow EXPORT_NAME polyglow
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_compile_features(polyglow_library INTERFACE cxx_std_20)
target_compile_definitions(polyglow_library PRIVATE POLYGLOW_BUILDS_LIBRARY POLYGLOW_KNOWS_ENGINE)
target_include_directories(polyglow_library INTERFACE "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>"
                           "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
if(WIN32)
  enable_language(RC)
  target_sources(polyglow PRIVATE "platform/windows.$<IF:$<BOOL:${MSVC}>,manifest,rc>")
  set_target_properties(polyglow_library PROPERTIES PREFIX lib IMPORT_PREFIX lib PDB_NAME libpolyglow)
else()
  # Drivers keep pointers to the library's callbacks, so it must stay loaded when a plug-in that uses it is closed.
  target_link_options(polyglow_library PRIVATE LINKER:-z,nodelete LINKER:--as-needed
                      "LINKER:--version-script=${PROJECT_SOURCE_DIR}/app/library/exports.map")
  target_link_options(polyglow PRIVATE LINKER:--as-needed)
endif()

include(cmake/install.cmake)

if(POLYGLOW_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
