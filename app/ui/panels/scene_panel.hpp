#pragma once

#include "app/io/user/kept_files.hpp"
#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// The built-in scenes with their parameters, the recent files and the kept ones.
class ScenePanel {
 public:
  void draw(const ViewContext& context);

 private:
  void draw_kept(const ViewContext& context);

  std::size_t chosen_ = 0;
  std::map<std::size_t, LoadedScene> scenes_;  ///< Those that have been shown, as edited.
  std::size_t last_count_ = 0;                 ///< For a scene that has no count of its own.
  std::vector<KeptFile> kept_;
  std::optional<Stopwatch> since_listing_;
};

}  // namespace polyglow
