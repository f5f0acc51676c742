#pragma once

#include "app/ui/window/saving.hpp"
#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// Chooses a file or a folder to open, or what to save and where. It asks before it replaces a file.
class FileDialog {
 public:
  struct Saving {
    Saved what = Saved::snapshot;
    std::filesystem::path path;
  };

  void start_opening();
  void start_saving(const ViewContext& context);
  void close() { shown_ = false; }
  [[nodiscard]] bool shown() const { return shown_; }

  /// A file to open goes to the context.
  std::optional<Saving> draw(const ViewContext& context, Area room);

 private:
  struct Entry {
    std::filesystem::path name;
    bool folder = false;
    std::uintmax_t bytes = 0;
  };
  void start();
  void enter(const std::filesystem::path& folder);
  void set_name(const std::string& name);
  void draw_kinds(const ViewContext& context);
  void suggest_name(const ViewContext& context);
  /// Returns whether a file was double-clicked.
  bool draw_entries(Interface& ui);
  std::optional<Saving> accept(const ViewContext& context);

  bool shown_ = false;
  bool focus_name_ = false;
  std::optional<Saved> saving_;
  std::filesystem::path folder_;
  std::vector<Entry> entries_;
  std::array<char, 4096> name_{};
  std::string complaint_;
  std::filesystem::path replacing_;  ///< That the user has been warned of.
};

}  // namespace polyglow
