#include "app/ui/window/picture_pane.hpp"

namespace polyglow {
namespace {

constexpr double slow_seconds = 1.0 / 30;
/// Fewer particles than this would save little and look poor.
constexpr double smallest_draft = 50'000;

/// One slow picture, such as a first, must not count for long.
void settle(double& estimate, double latest) {
  estimate = estimate > 0 && latest > estimate ? std::lerp(estimate, latest, 0.3) : latest;
}

}  // namespace

void PicturePane::forget() {
  first_revision_ = frames_.request({}) + 1;
  ticket_.reset();
  whole_seconds_ = 0;
}

View PicturePane::draft_of(View view) const {
  if (!ticket_) return view;
  if (whole_seconds_ > slow_seconds) {
    const double least = smallest_draft / static_cast<double>(ticket_->moment->palette->particle_count);
    view.subset =
        std::min(std::exp2(std::ceil(std::log2(std::max(slow_seconds / 4 / whole_seconds_, least)))), 1.0);
  }
  if (seconds_per_pixel_ * view.width * view.height > 1.5 * slow_seconds) {
    view.width = (view.width + 1) / 2;
    view.height = (view.height + 1) / 2;
  }
  return view;
}

bool PicturePane::update(double stops) {
  std::optional<FrameRequest> fresh = take_layers(frames_, compositor_);
  if (fresh && fresh->stamp.revision < first_revision_) fresh.reset();
  if (fresh) ticket_ = fresh;
  if (fresh && fresh->view.subset == 1) settle(whole_seconds_, fresh->seconds);
  if ((std::exchange(stops_, stops) != stops || fresh) && ticket_) develop(compositor_, *ticket_, stops);
  return fresh.has_value();
}

void PicturePane::note_compositing(double seconds) {
  const Surface& picture = compositor_.picture();
  settle(seconds_per_pixel_, seconds / picture.width / picture.height);
}

Area PicturePane::fitted(Area room) const {
  const glm::dvec2 size(compositor_.picture().width, compositor_.picture().height);
  const glm::dvec2 scaled = size * std::min(room.size.x / size.x, room.size.y / size.y);
  return {room.corner + (room.size - scaled) / 2.0, scaled};
}

void PicturePane::blit(Area room) const {
  const Surface& picture = compositor_.picture();
  if (picture.width == 0) return;
  const Area place = fitted(room);
  const glm::ivec2 low = glm::round(place.corner);
  const glm::ivec2 high = glm::round(place.corner + place.size);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, picture.framebuffer.get());
  glBlitFramebuffer(0, 0, picture.width, picture.height, low.x, low.y, high.x, high.y, GL_COLOR_BUFFER_BIT,
                    high.x - low.x == picture.width ? GL_NEAREST : GL_LINEAR);
}

}  // namespace polyglow
