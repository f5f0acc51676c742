#pragma once

#include "app/ui/files/folder_listing.hpp"
#include "app/ui/files/saving.hpp"
#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// Chooses a file or a folder to open, or what to save and where. It asks before it replaces a file. Only the
/// main thread calls it.
class FileDialog {
 public:
  void start_opening();
  /// Opens nothing, but passes the file that the user chooses to `take`.
  void start_choosing(std::function<void(const std::filesystem::path&)> take);
  /// Without a kind, it offers the one that suits the view.
  void start_saving(const ViewContext& context, std::optional<SaveKind> kind = {});
  void close() { shown_ = false; }
  [[nodiscard]] bool shown() const { return shown_; }

  /// A file to open is passed to the context's `opening`, and one to save is left for take_save_request().
  void draw(const ViewContext& context, Area room);
  std::optional<SaveRequest> take_save_request() { return std::exchange(save_request_, std::nullopt); }

 private:
  void start();
  void enter(const std::filesystem::path& folder);
  void set_name(const std::string& name);
  void apply_filter();
  void draw_place(Interface& ui);
  void draw_filter(Interface& ui);
  void draw_new_folder(Interface& ui, bool starting);
  void draw_kinds(const ViewContext& context);
  void suggest_name(const ViewContext& context);
  /// Returns whether a file was double-clicked.
  bool draw_entries(Interface& ui);
  void accept(const ViewContext& context);

  bool shown_ = false;
  bool focus_name_ = false;
  std::optional<SaveKind> saving_;  ///< It is empty while the dialog is for opening.
  std::function<void(const std::filesystem::path&)> take_choice_;
  std::optional<SaveRequest> save_request_;
  std::filesystem::path folder_;
  std::vector<FolderEntry> entries_;
  std::vector<std::size_t> listed_;  ///< The entries that pass the filter.
  std::size_t filter_ = 0;           ///< It is a FileFilter.
  std::array<char, 256> name_part_{};
  std::optional<std::array<char, 256>> new_folder_;  ///< The name that is being typed for a new folder.
  std::array<char, 4096> name_{};
  std::string warning_;
  std::filesystem::path replacing_;  ///< The existing file that the user has been warned about.
};

}  // namespace polyglow
