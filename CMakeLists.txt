cmake_minimum_required(VERSION 3.22)
project(polyglow VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Where a target is compiled as one unit, it is all of it: a clash of names then never depends on batches.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

option(POLYGLOW_WERROR "Treat warnings as errors" OFF)
option(POLYGLOW_MPI "Use MPI if it is found" ON)
option(POLYGLOW_TESTS "Build the tests and benchmarks" OFF)
set(POLYGLOW_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize")

find_package(OpenCL REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL GLX EGL)
find_package(X11 REQUIRED)
find_package(GLEW REQUIRED)
find_package(glfw3 3.3 REQUIRED)
find_package(glm REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(PNG REQUIRED)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(tomlplusplus REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
find_file(POLYGLOW_FONT Roboto-Regular.ttf REQUIRED
          PATHS /usr/share/fonts
          PATH_SUFFIXES truetype/roboto/unhinted/RobotoTTF truetype/roboto google-roboto TTF
          DOC "The TrueType font to embed")

add_library(polyglow_options INTERFACE)
target_include_directories(polyglow_options INTERFACE "${PROJECT_SOURCE_DIR}")
target_compile_definitions(polyglow_options INTERFACE POLYGLOW_VERSION="${PROJECT_VERSION}")
target_compile_options(polyglow_options INTERFACE -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                       $<$<BOOL:${POLYGLOW_WERROR}>:-Werror>)
target_link_libraries(polyglow_options INTERFACE glm::glm fmt::fmt Threads::Threads)
if(POLYGLOW_SANITIZE)
  target_compile_options(polyglow_options INTERFACE -fsanitize=${POLYGLOW_SANITIZE} -fno-omit-frame-pointer)
  target_link_options(polyglow_options INTERFACE -fsanitize=${POLYGLOW_SANITIZE})
endif()

include(cmake/embed.cmake)
file(GLOB kernel_files CONFIGURE_DEPENDS kernels/*)
file(GLOB shader_files CONFIGURE_DEPENDS shaders/*)
file(GLOB scene_files CONFIGURE_DEPENDS assets/*.toml)
polyglow_embed(scenes ${scene_files})
polyglow_embed(kernels ${kernel_files})
polyglow_embed(shaders ${shader_files})
polyglow_embed(fonts "${POLYGLOW_FONT}")

include(cmake/module.cmake)
polyglow_module(compute/model)
polyglow_module(compute/device USES compute/model LINKS OpenCL::OpenCL PRIVATE_LINKS polyglow_kernels)
polyglow_module(compute/domain USES compute/device)
polyglow_module(compute/gravity USES compute/domain)
polyglow_module(compute/splat USES compute/gravity)
polyglow_module(render LINKS GLEW::GLEW OpenGL::OpenGL
                PRIVATE_LINKS OpenGL::GLX OpenGL::EGL X11::X11 polyglow_shaders)
polyglow_module(app/engine USES compute/splat render)
polyglow_module(app/io USES compute/model LINKS nlohmann_json::nlohmann_json
                PRIVATE_LINKS PNG::PNG HDF5::HDF5 tomlplusplus::tomlplusplus polyglow_scenes)
polyglow_module(app/ui USES app/engine app/io LINKS PkgConfig::imgui glfw ${CMAKE_DL_LIBS}
                PRIVATE_LINKS polyglow_fonts)
polyglow_module(app/bench USES app/engine app/io PRIVATE_LINKS PkgConfig::stb polyglow_fonts)
polyglow_module(app/doctor USES app/engine app/io PRIVATE_LINKS ${CMAKE_DL_LIBS})
polyglow_module(app/cli USES app/ui app/bench app/doctor PRIVATE_LINKS CLI11::CLI11)

if(POLYGLOW_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX)
endif()
if(POLYGLOW_MPI AND MPI_CXX_FOUND)
  target_link_libraries(polyglow_domain PRIVATE MPI::MPI_CXX)
  set_property(SOURCE compute/domain/mpi_cluster.cpp PROPERTY COMPILE_DEFINITIONS POLYGLOW_MPI)
endif()

get_filename_component(font_name "${POLYGLOW_FONT}" NAME)
target_compile_definitions(polyglow_fonts INTERFACE POLYGLOW_FONT_FILE="${font_name}")
target_compile_definitions(polyglow_ui PRIVATE GLFW_INCLUDE_NONE)

add_executable(polyglow app/main.cpp)
target_link_libraries(polyglow PRIVATE polyglow_cli)

if(POLYGLOW_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
