#include "app/ui/run/input_opening.hpp"

#include "compute/settings/window_spelling.hpp"

namespace polyglow {

std::optional<OpenRequest> InputOpening::take_request() {
  if (request_) {
    starts_scene_ = request_->scene.has_value();
    from_editor_ = request_->from_editor;
  }
  return std::exchange(request_, std::nullopt);
}

void InputOpening::set_state(std::string name, const std::string& failure) {
  progress_ = -1;
  wanted_ = true;
  name_ = std::move(name);
  failure_ = spell_for_window(failure);
}

bool InputOpening::set_progress(double part) {
  progress_ = part;
  return wanted_;
}

}  // namespace polyglow
