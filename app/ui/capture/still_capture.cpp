#include "app/ui/capture/still_capture.hpp"

#include <fmt/ranges.h>

#include "app/ui/widgets/wording.hpp"

namespace polyglow {

void StillCapture::take_still(const ViewContext& context) {
  const glm::ivec2 pixels(context.settings.still_width, context.settings.still_height);
  const StillOverlay overlay = context.choices.still_overlay;
  const glm::ivec2 size =
      overlay == StillOverlay::panels ? presenter_.picture_size_in_image(context, pixels) : pixels;
  if (!context.frame_capture.busy())
    context.messages.inform(fmt::format("Drawing {} x {}…", pixels.x, pixels.y));
  context.frame_capture.shoot({size, [this, context, pixels, overlay] {
                                 screenshots_.save(finish_still(context, pixels, overlay));
                               }});
}

Image StillCapture::finish_still(const ViewContext& context, glm::ivec2 pixels, StillOverlay overlay) {
  if (overlay == StillOverlay::panels) {
    // The notice about drawing the still must not appear in it.
    context.messages.dismiss();
    return presenter_.draw_image(context, pixels);
  }
  Image image{pixels.x, pixels.y, read_pixels(pane_.compositor().picture())};
  if (overlay == StillOverlay::none) return image;
  return with_legend(std::move(image), legend_facts(*context.frame, context.input_info.units));
}

void StillCapture::take_screenshot(const ViewContext& context, double frames_per_second) {
  const LiveStatus& status = context.status;
  const Surface& picture = pane_.compositor().picture();
  std::vector<std::string> details = worker_lines(status, devices_);
  details.push_back(fmt::format(
      "{} × {}{} · Polyglow {} · {} · step {} · {} · timed while drawing{}", picture.width, picture.height,
      frames_per_second > 0 ? fmt::format(" at {} frames/s", three_digits(frames_per_second)) : "",
      POLYGLOW_VERSION, context.input_info.name, grouped(context.frame->stamp.step), solver_text(status),
      context.choices.speed_limited ? ", speed limited" : ""));
  screenshots_.save(captioned({picture.width, picture.height, read_pixels(picture)},
                              context.ui.pixels_of(Font::ordinary), headline(status), details),
                    {{"Title", headline(status)},
                     {"Description", fmt::format("{}", fmt::join(details, "\n"))},
                     {"Software", "Polyglow " POLYGLOW_VERSION}});
}

}  // namespace polyglow
