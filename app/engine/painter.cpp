#include "app/engine/painter.hpp"

namespace polyglow {

Projection projection_of(const Camera& camera, const Units& units) {
  return {.eye = units.to_device(camera.eye()),
          .right = camera.right(),
          .up = camera.up(),
          .forward = camera.forward(),
          .distance = static_cast<float>(camera.distance / units.length),
          .focal_length = static_cast<float>(Camera::focal_length)};
}

Painter::Painter(const Device& device, Route route, Precision precision)
    : device_(device), route_(std::move(route)), splatter_(device, precision) {}

void Painter::begin(const DeviceState& state, const Palette& palette, const Units& units, const View& view) {
  const bool shared = route_.buffer_path == BufferPath::shared;
  if (view.width != width_ || view.height != height_) {
    handoff_.reset();
    canvas_.emplace(view.width, view.height, route_.layer_path, shared);
    glFinish();
    handoff_ = make_handoff(route_.buffer_path, device_, canvas_->bytes(), canvas_->image_buffer());
    splatter_.resize(static_cast<std::size_t>(view.width), static_cast<std::size_t>(view.height));
    width_ = view.width;
    height_ = view.height;
  }
  splatter_.splat(state, palette, projection_of(view.camera, units));
  if (shared) glFinish();
  splatter_.flatten(handoff_->acquire());
  device_.wait();
  handoff_->release();
}

Layer Painter::finish(void* consumed) {
  const void* pixels = handoff_->await();
  const Timeline::Scope scope(device_.timeline(), "layer", Activity::transfer);
  return canvas_->draw(pixels, consumed);
}

}  // namespace polyglow
