#pragma once

#include "app/io/user/kept_files.hpp"
#include "app/ui/widgets/texture.hpp"
#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// The Scenes tab: the built-in scenes with their counts and seeds, recent files, and the kept files.
class ScenePanel {
 public:
  /// Returns whether the user has sent a scene to the editor.
  bool draw(const ViewContext& context);

 private:
  /// Returns whether the chosen scene was double-clicked.
  bool draw_thumbnails(Interface& ui);
  void draw_kept(const ViewContext& context);

  std::size_t chosen_ = 0;
  std::vector<Texture> thumbnails_;
  std::map<std::size_t, LoadedScene> scenes_;  ///< The scenes that have been shown, with the user's edits.
  std::size_t last_count_ = 0;                 ///< It is offered for a scene that has no count of its own.
  std::vector<KeptFile> kept_;
  std::optional<Stopwatch> since_listing_;
};

}  // namespace polyglow
