# Finds the libraries. Where systems package one in different ways, it gets a target of our own, named polyglow_NAME.

if(SKBUILD)
  message(STATUS "If a library is missing below, run scripts/wheel --prepare, or see docs/install.md for the list")
endif()
find_package(OpenCL REQUIRED)
find_package(glm REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(tomlplusplus REQUIRED)
find_package(nanoflann REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig)
find_file(POLYGLOW_FONT Roboto-Regular.ttf REQUIRED
          PATHS /usr/share/fonts
          PATH_SUFFIXES truetype/roboto/unhinted/RobotoTTF truetype/roboto google-roboto TTF
          DOC "The TrueType font to embed"
          NO_CMAKE_FIND_ROOT_PATH)

if(POLYGLOW_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX)
endif()

if(POLYGLOW_WINDOW OR WIN32)
  find_package(GLEW REQUIRED)
endif()

add_library(polyglow_gl INTERFACE)
if(WIN32)
  find_package(OpenGL REQUIRED)
  target_link_libraries(polyglow_gl INTERFACE GLEW::GLEW OpenGL::GL gdi32)
  target_compile_definitions(polyglow_gl INTERFACE POLYGLOW_GLEW)
else()
  find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
  target_link_libraries(polyglow_gl INTERFACE OpenGL::OpenGL OpenGL::EGL)
endif()

find_path(POLYGLOW_STB stb_truetype.h REQUIRED PATH_SUFFIXES stb DOC "The folder of stb's headers")
add_library(polyglow_stb INTERFACE)
target_include_directories(polyglow_stb SYSTEM INTERFACE "${POLYGLOW_STB}")

find_path(POLYGLOW_KISSFFT kissfft/kissfft.hh REQUIRED DOC "The folder that holds kissfft/kissfft.hh")
add_library(polyglow_kissfft INTERFACE)
target_include_directories(polyglow_kissfft SYSTEM INTERFACE "${POLYGLOW_KISSFFT}")

find_path(POLYGLOW_MINIZIP_HEADERS minizip/unzip.h REQUIRED DOC "The folder that holds minizip/unzip.h")
find_library(POLYGLOW_MINIZIP minizip REQUIRED DOC "zlib's reader of zip archives")
add_library(polyglow_minizip INTERFACE)
target_include_directories(polyglow_minizip SYSTEM INTERFACE "${POLYGLOW_MINIZIP_HEADERS}")
target_link_libraries(polyglow_minizip INTERFACE "${POLYGLOW_MINIZIP}" ZLIB::ZLIB)

find_path(POLYGLOW_UTF8 utf8.h REQUIRED PATH_SUFFIXES utf8cpp DOC "The folder of UTF8-CPP's headers")
add_library(polyglow_utf8 INTERFACE)
target_include_directories(polyglow_utf8 SYSTEM INTERFACE "${POLYGLOW_UTF8}")

find_path(POLYGLOW_UV_HEADERS uv.h REQUIRED DOC "The folder of libuv's headers")
find_library(POLYGLOW_UV NAMES uv libuv REQUIRED DOC "libuv, which starts other programs")
add_library(polyglow_uv INTERFACE)
target_include_directories(polyglow_uv SYSTEM INTERFACE "${POLYGLOW_UV_HEADERS}")
target_link_libraries(polyglow_uv INTERFACE "${POLYGLOW_UV}")

if(NOT POLYGLOW_WINDOW)
  return()
endif()

if(NOT WIN32)
  find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL GLX)
  find_package(X11 REQUIRED)
endif()
find_package(glfw3 3.3 REQUIRED)

add_library(polyglow_imgui INTERFACE)
find_package(imgui CONFIG QUIET)
if(imgui_DIR)
  # The package is there, but may lack a dependency of its own. Fail then, since another copy would be mixed with its headers.
  if(NOT imgui_FOUND)
    find_package(imgui CONFIG REQUIRED)
  endif()
  target_link_libraries(polyglow_imgui INTERFACE imgui::imgui)
else()
  # Debian has no CMake package for Dear ImGui, and keeps the backends' headers in a folder of their own.
  pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui stb)
  find_path(POLYGLOW_IMGUI_BACKENDS imgui_impl_glfw.h REQUIRED HINTS ${imgui_INCLUDE_DIRS} PATH_SUFFIXES backends)
  target_link_libraries(polyglow_imgui INTERFACE PkgConfig::imgui)
  target_include_directories(polyglow_imgui SYSTEM INTERFACE "${POLYGLOW_IMGUI_BACKENDS}")
  target_compile_definitions(polyglow_imgui INTERFACE POLYGLOW_WRAPS_CURSORS)
  target_link_options(polyglow_imgui INTERFACE LINKER:--wrap=glfwCreateStandardCursor)
endif()
