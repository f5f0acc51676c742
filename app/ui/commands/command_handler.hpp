#pragma once

#include "app/ui/bench/benchmark_screen.hpp"
#include "app/ui/capture/still_capture.hpp"
#include "app/ui/commands/picker.hpp"
#include "app/ui/explore/selector.hpp"
#include "app/ui/files/unsaved_work.hpp"
#include "app/ui/widgets/file_dialog.hpp"
#include "app/ui/window/input_tracker.hpp"

namespace polyglow {

/// Carries out what the user asks for with keys, buttons, clicks and dropped files. Only the main thread
/// calls it, and everything that its constructor is given outlives it.
class CommandHandler {
 public:
  CommandHandler(Window& window, const PicturePane& pane, FileDialog& dialog, StillCapture& stills,
                 UnsavedWork& unsaved, BenchmarkScreen& benchmark, Selector& selector)
      : window_(window),
        pane_(pane),
        dialog_(dialog),
        stills_(stills),
        unsaved_(unsaved),
        benchmark_(benchmark),
        selector_(selector) {}

  /// Forgets any click on the last input that is still waiting for its answer.
  void begin() { picker_ = {}; }
  /// Acts on the input since the last redraw, and on the commands that the panels queued in that redraw. What
  /// is left of `input` is for the run's camera.
  void handle(const ViewContext& context, Input& input);

 private:
  void press_key(const ViewContext& context, int key) const;
  void execute(const ViewContext& context, UserCommand command);
  void dismiss_topmost(const ViewContext& context);

  Window& window_;
  const PicturePane& pane_;
  FileDialog& dialog_;
  StillCapture& stills_;
  UnsavedWork& unsaved_;
  BenchmarkScreen& benchmark_;
  Selector& selector_;
  Picker picker_;
};

}  // namespace polyglow
