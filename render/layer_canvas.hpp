#pragma once

#include "render/gl_objects.hpp"
#include "render/layer.hpp"

namespace polyglow {

/// Holds one worker's high-dynamic-range layer, at one size. It is made, used and destroyed on that worker's
/// thread, with its GL context current.
class LayerCanvas {
 public:
  /// With `image_buffer`, it has a GL buffer for OpenCL to write the image into.
  LayerCanvas(int width, int height, LayerPath path, bool image_buffer);

  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] GLuint image_buffer() const { return image_.get(); }

  /// Draws the image at `pixels`, or if that is null the one in the image buffer.
  /// `consumed` is the compositor's GLsync after its last use of a layer, or null.
  Layer draw(const void* pixels, void* consumed);

 private:
  bool fill_image_buffer(const void* pixels);
  const void* read_back();

  LayerPath path_;
  std::size_t bytes_;
  Surface surface_;
  GlName image_;
  GlName readback_;
  bool readback_mapped_ = false;
  Fence drawn_;
};

}  // namespace polyglow
