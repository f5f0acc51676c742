#include "render/gl_objects.hpp"

#include <fmt/format.h>

#include <array>
#include <stdexcept>

#include "embedded/shaders.hpp"

namespace polyglow {
namespace {

constexpr GLsizei log_length = 4096;

/// Returns an embedded shader with its includes expanded.
std::string shader_source(std::string_view file) {
  constexpr std::string_view directive = "#include \"";
  std::string source(embedded::shaders(file));
  for (std::size_t at = 0; (at = source.find(directive)) != std::string::npos;) {
    const std::size_t name = at + directive.size();
    const std::size_t end = source.find('"', name);
    source.replace(at, end + 1 - at, embedded::shaders(source.substr(name, end - name)));
  }
  return source;
}

GlName compile(GLenum kind, std::string_view file) {
  GlName shader(glCreateShader(kind), [](GLuint name) { glDeleteShader(name); });
  const std::string source = shader_source(file);
  const char* text = source.data();
  const auto length = static_cast<GLint>(source.size());
  glShaderSource(shader.get(), 1, &text, &length);
  glCompileShader(shader.get());
  GLint compiled = 0;
  glGetShaderiv(shader.get(), GL_COMPILE_STATUS, &compiled);
  if (compiled == 0) {
    std::array<char, log_length> log{};
    glGetShaderInfoLog(shader.get(), log_length, nullptr, log.data());
    throw std::runtime_error(
        fmt::format("the graphics driver cannot compile {}; update it. It said:\n{}", file, log.data()));
  }
  return shader;
}

}  // namespace

void DeleteFence::operator()(GLsync fence) const {
  glDeleteSync(fence);
}

Fence place_fence() {
  Fence fence(glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0));
  glFlush();
  return fence;
}

GlName make_buffer(std::size_t bytes, GLenum usage) {
  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  glBindBuffer(GL_ARRAY_BUFFER, buffer);
  glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(bytes), nullptr, usage);
  glBindBuffer(GL_ARRAY_BUFFER, 0);
  return {buffer, [](GLuint name) { glDeleteBuffers(1, &name); }};
}

GlName make_vertex_array() {
  GLuint array = 0;
  glGenVertexArrays(1, &array);
  return {array, [](GLuint name) { glDeleteVertexArrays(1, &name); }};
}

GlName make_program(std::string_view vertex_file, std::string_view fragment_file) {
  GlName program(glCreateProgram(), [](GLuint name) { glDeleteProgram(name); });
  glAttachShader(program.get(), compile(GL_VERTEX_SHADER, vertex_file).get());
  glAttachShader(program.get(), compile(GL_FRAGMENT_SHADER, fragment_file).get());
  glLinkProgram(program.get());
  GLint linked = 0;
  glGetProgramiv(program.get(), GL_LINK_STATUS, &linked);
  if (linked == 0) {
    std::array<char, log_length> log{};
    glGetProgramInfoLog(program.get(), log_length, nullptr, log.data());
    throw std::runtime_error(fmt::format("the graphics driver cannot link {}; update it. It said:\n{}",
                                         fragment_file, log.data()));
  }
  return program;
}

Surface::Surface(int columns, int rows, GLint format) : width(columns), height(rows) {
  GLint largest = 0;
  glGetIntegerv(GL_MAX_TEXTURE_SIZE, &largest);
  if (width > largest || height > largest) {
    throw std::runtime_error(
        fmt::format("the graphics driver allows {} pixels a side; choose a smaller size", largest));
  }
  GLuint made = 0;
  glGenTextures(1, &made);
  texture = {made, [](GLuint name) { glDeleteTextures(1, &name); }};
  glBindTexture(GL_TEXTURE_2D, made);
  glTexImage2D(GL_TEXTURE_2D, 0, format, width, height, 0, GL_RGBA, GL_FLOAT, nullptr);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);

  glGenFramebuffers(1, &made);
  framebuffer = {made, [](GLuint name) { glDeleteFramebuffers(1, &name); }};
  bind();
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture.get(), 0);
  check_gl("making an image");
}

void Surface::bind() const {
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer.get());
  glViewport(0, 0, width, height);
}

void check_gl(std::string_view doing) {
  const GLenum error = glGetError();
  if (error == GL_OUT_OF_MEMORY) {
    throw std::runtime_error(fmt::format("OpenGL ran out of memory while {}; choose a smaller size", doing));
  }
  if (error != GL_NO_ERROR)
    throw std::runtime_error(fmt::format("OpenGL error {:#x} while {}", error, doing));
}

}  // namespace polyglow
