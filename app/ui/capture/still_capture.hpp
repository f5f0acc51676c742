#pragma once

#include <span>

#include "app/ui/capture/screenshots.hpp"
#include "app/ui/view/presenter.hpp"

namespace polyglow {

/// Makes the single pictures that the user saves: large stills, and screenshots with a caption. Only the main
/// thread calls it, and everything that its constructor is given outlives it.
class StillCapture {
 public:
  StillCapture(PicturePane& pane, Presenter& presenter, Screenshots& screenshots,
               std::span<const DeviceInfo> devices)
      : pane_(pane), presenter_(presenter), screenshots_(screenshots), devices_(devices) {}

  /// Asks the workers for a picture of the size that the Record tab gives, and saves it when it arrives.
  void take_still(const ViewContext& context);
  /// Saves the picture on show, which must exist, above a caption with the rates and the devices.
  void take_screenshot(const ViewContext& context, double frames_per_second);

 private:
  Image finish_still(const ViewContext& context, glm::ivec2 pixels, StillOverlay overlay);

  PicturePane& pane_;
  Presenter& presenter_;
  Screenshots& screenshots_;
  std::span<const DeviceInfo> devices_;
};

}  // namespace polyglow
