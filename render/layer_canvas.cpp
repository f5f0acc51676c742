#include "render/layer_canvas.hpp"

#include <cstring>

#include "render/gl_context.hpp"

namespace polyglow {

LayerCanvas::LayerCanvas(int width, int height, LayerPath path, bool image_buffer)
    : path_(path),
      bytes_(static_cast<std::size_t>(width) * static_cast<std::size_t>(height) * layer_pixel_bytes),
      surface_(width, height, GL_RGBA16F) {
  // llvmpipe and softpipe copy straight into a texture. NVIDIA's driver is twice as fast through a buffer.
  const bool software = current_gl_renderer().find("pipe") != std::string::npos;
  if (image_buffer || !software)
    image_ = make_buffer(bytes_, image_buffer ? GL_DYNAMIC_COPY : GL_STREAM_DRAW);
  if (path == LayerPath::readback) readback_ = make_buffer(bytes_, GL_STREAM_READ);
  check_gl("making a layer");
}

Layer LayerCanvas::draw(const void* pixels, void* consumed) {
  if (path_ == LayerPath::texture && consumed != nullptr) {
    glWaitSync(static_cast<GLsync>(consumed), 0, GL_TIMEOUT_IGNORED);
  }
  glBindTexture(GL_TEXTURE_2D, surface_.texture.get());
  if (pixels != nullptr && fill_image_buffer(pixels)) pixels = nullptr;
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, pixels == nullptr ? image_.get() : 0);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, surface_.width, surface_.height, GL_RGBA, GL_HALF_FLOAT, pixels);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);

  Layer layer;
  if (path_ == LayerPath::readback) {
    layer.pixels = read_back();
  } else {
    drawn_ = place_fence();
    layer = {.texture = surface_.texture.get(), .fence = drawn_.get()};
  }
  check_gl("drawing a layer");
  return layer;
}

bool LayerCanvas::fill_image_buffer(const void* pixels) {
  if (image_.get() == 0) return false;
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, image_.get());
  void* view = glMapBufferRange(GL_PIXEL_UNPACK_BUFFER, 0, static_cast<GLsizeiptr>(bytes_),
                                GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
  if (view == nullptr) return false;
  std::memcpy(view, pixels, bytes_);
  return glUnmapBuffer(GL_PIXEL_UNPACK_BUFFER) == GL_TRUE;
}

const void* LayerCanvas::read_back() {
  glBindBuffer(GL_PIXEL_PACK_BUFFER, readback_.get());
  if (readback_mapped_) glUnmapBuffer(GL_PIXEL_PACK_BUFFER);
  surface_.bind();
  glReadPixels(0, 0, surface_.width, surface_.height, GL_RGBA, GL_HALF_FLOAT, nullptr);
  // Only this thread waits for the copy: the device goes on with the launch that it was given.
  const void* pixels =
      glMapBufferRange(GL_PIXEL_PACK_BUFFER, 0, static_cast<GLsizeiptr>(bytes_), GL_MAP_READ_BIT);
  readback_mapped_ = pixels != nullptr;
  glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  return pixels;
}

}  // namespace polyglow
