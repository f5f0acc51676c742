#include "render/layer_canvas.hpp"

namespace polyglow {

LayerCanvas::LayerCanvas(int width, int height, LayerPath path, bool image_buffer)
    : path_(path),
      bytes_(static_cast<std::size_t>(width) * static_cast<std::size_t>(height) * layer_pixel_bytes),
      surface_(width, height, GL_RGBA16F) {
  if (image_buffer) image_ = make_buffer(bytes_, GL_DYNAMIC_COPY);
  if (path == LayerPath::readback) readback_ = make_buffer(bytes_, GL_STREAM_READ);
  check_gl("making a layer");
}

Layer LayerCanvas::draw(const void* pixels, void* consumed) {
  if (path_ == LayerPath::texture && consumed != nullptr) {
    glWaitSync(static_cast<GLsync>(consumed), 0, GL_TIMEOUT_IGNORED);
  }
  glBindTexture(GL_TEXTURE_2D, surface_.texture.get());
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
