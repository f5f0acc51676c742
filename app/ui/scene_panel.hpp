#pragma once

#include "app/ui/view_context.hpp"

namespace polyglow {

/// The built-in scenes with their parameters, and the recent files.
class ScenePanel {
 public:
  void draw(const ViewContext& context);

 private:
  void draw_parameters(Interface& ui);

  std::size_t chosen_ = 0;
  std::optional<LoadedScene> scene_;  ///< As edited.
  bool own_count_ = false;            ///< It does not take the count of the last.
};

}  // namespace polyglow
