// Owners of GL objects. Each is made and destroyed on one thread, with its context current.
#pragma once

#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

#include "render/gl.hpp"

namespace polyglow {

/// Owns the name of a GL object, and deletes the object.
class GlName {
 public:
  using Destroy = void (*)(GLuint);

  GlName() = default;
  GlName(GLuint name, Destroy destroy) : name_(name), destroy_(destroy) {}
  GlName(GlName&& other) noexcept { *this = std::move(other); }
  GlName& operator=(GlName&& other) noexcept {
    std::swap(name_, other.name_);
    std::swap(destroy_, other.destroy_);
    return *this;
  }
  ~GlName() {
    if (name_ != 0) destroy_(name_);
  }

  [[nodiscard]] GLuint get() const { return name_; }

 private:
  GLuint name_ = 0;
  Destroy destroy_ = nullptr;
};

struct DeleteFence {
  void operator()(GLsync fence) const;
};
using Fence = std::unique_ptr<std::remove_pointer_t<GLsync>, DeleteFence>;

/// Places a fence after all commands so far, and flushes it so that another context can wait for it.
Fence place_fence();

GlName make_buffer(std::size_t bytes, GLenum usage);
GlName make_vertex_array();
/// Links two embedded files of shaders/.
GlName make_program(std::string_view vertex_file, std::string_view fragment_file);

/// A linearly filtered texture, and a framebuffer that draws to it.
struct Surface {
  Surface() = default;
  Surface(int columns, int rows, GLint format);

  /// Makes the whole surface the target of drawing and reading.
  void bind() const;

  int width = 0;
  int height = 0;
  GlName texture;
  GlName framebuffer;
};

/// Throws if the context has recorded an error.
void check_gl(std::string_view doing);

}  // namespace polyglow
