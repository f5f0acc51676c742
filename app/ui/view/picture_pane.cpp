#include "app/ui/view/picture_pane.hpp"

namespace polyglow {
namespace {

constexpr double slow_seconds = 1.0 / 30;
/// Fewer particles than this would save little and look poor.
constexpr double smallest_draft = 50'000;

/// Updates an estimate of a duration. It falls at once and rises slowly, so that one slow picture, such as
/// the first, does not count for long.
void update_estimate(double& estimate, double latest) {
  estimate = estimate > 0 && latest > estimate ? std::lerp(estimate, latest, 0.3) : latest;
}

}  // namespace

void PicturePane::forget() {
  first_revision_ = frames_.request({}) + 1;
  frame_.reset();
  whole_seconds_ = 0;
}

View PicturePane::draft_of(View view) const {
  if (!frame_) return view;
  if (whole_seconds_ > slow_seconds) {
    const double least = smallest_draft / static_cast<double>(frame_->info->palette->particle_count);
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
  std::optional<FrameRequest> arrived = take_layers(frames_, compositor_);
  if (arrived && arrived->stamp.revision < first_revision_) arrived.reset();
  if (arrived) frame_ = arrived;
  if (arrived && arrived->view.subset == 1) update_estimate(whole_seconds_, arrived->seconds);
  if ((std::exchange(stops_, stops) != stops || arrived) && frame_)
    finish_picture(compositor_, *frame_, stops);
  return arrived.has_value();
}

void PicturePane::note_compositing(double seconds) {
  const Surface& picture = compositor_.picture();
  update_estimate(seconds_per_pixel_, seconds / picture.width / picture.height);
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
