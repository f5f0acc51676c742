#include "app/ui/widgets/file_dialog.hpp"

#include <fmt/format.h>

#include "app/ui/editor/scene_editor.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "app/ui/widgets/wording.hpp"
#include "compute/settings/window_spelling.hpp"
#include "platform/system.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

struct SaveKindInfo {
  const char* label;
  const char* ending;
  const char* help;
};

constexpr std::array save_kinds{
    SaveKindInfo{"Snapshot", ".hdf5",
                 "The particles. The extension chooses the format: .hdf5, .gadget, .tipsy, .csv or .npy."},
    SaveKindInfo{"Checkpoint", ".checkpoint.hdf5",
                 "All that it takes to go on from this step, with the view."},
    SaveKindInfo{"Scene", ".toml",
                 "The input from its start, with these parameters, this view and the camera path."},
    SaveKindInfo{"Projected density", ".npy",
                 "The mass behind each pixel of this view, as .npy or .csv, in the input's units."},
    SaveKindInfo{"Tagged", "-tagged.hdf5",
                 "The particles of the ticked tags as they are now, with the file's other fields."}};

fs::path home_or_root() {
  return home_folder().empty() ? "/" : home_folder();
}

}  // namespace

void FileDialog::start_opening() {
  saving_.reset();
  take_choice_ = {};
  set_name({});
  start();
}

void FileDialog::start_choosing(std::function<void(const fs::path&)> take) {
  start_opening();
  take_choice_ = std::move(take);
}

void FileDialog::start_saving(const ViewContext& context, std::optional<SaveKind> kind) {
  saving_ = kind                                                                 ? *kind
            : context.choices.editing                                            ? SaveKind::scene
            : context.choices.chosen_colouring() == Colouring::projected_density ? SaveKind::density
            : context.plays()                                                    ? SaveKind::scene
                                                                                 : SaveKind::snapshot;
  suggest_name(context);
  start();
}

void FileDialog::start() {
  shown_ = focus_name_ = true;
  std::error_code gone;
  enter(folder_.empty() ? fs::current_path(gone) : folder_);
}

void FileDialog::set_name(const std::string& name) {
  name_.at(name.copy(name_.data(), name_.size() - 1)) = '\0';
  warning_.clear();
  replacing_.clear();
}

void FileDialog::suggest_name(const ViewContext& context) {
  if (context.choices.editing) return set_name(context.editor.file_name());
  const std::string step =
      saving_ == SaveKind::scene || context.plays() ? "-view" : fmt::format("-{}", context.status.step);
  set_name(fs::path(context.input_info.name).stem().string() + step +
           save_kinds.at(static_cast<std::size_t>(*saving_)).ending);
}

void FileDialog::enter(const fs::path& folder) {
  try {
    entries_ = list_folder(folder);
    folder_ = fs::weakly_canonical(folder);
  } catch (const fs::filesystem_error& error) {
    warning_ = fmt::format("Cannot read '{}': {}", folder.string(), error.code().message());
    return;
  }
  warning_.clear();
  name_part_ = {};
  new_folder_.reset();
  apply_filter();
}

void FileDialog::apply_filter() {
  listed_.clear();
  for (std::size_t entry = 0; entry < entries_.size(); ++entry) {
    if (passes_filter(entries_[entry], static_cast<FileFilter>(filter_), name_part_.data()))
      listed_.push_back(entry);
  }
}

void FileDialog::draw_place(Interface& ui) {
  if (ui.button("folder up", "Up", "Go to the folder above")) enter(folder_.parent_path());
  ImGui::SameLine();
  if (ui.button("folder home", "Home", "Go to your home folder")) enter(home_or_root());
  ImGui::SameLine();
  const bool making = ui.button("new folder", "New folder", "Make a folder here, and go into it");
  if (making) new_folder_.emplace();
  ImGui::SameLine();
  text(folder_.string());
  new_folder_ ? draw_new_folder(ui, making) : draw_filter(ui);
}

void FileDialog::draw_filter(Interface& ui) {
  ImGui::SetNextItemWidth(-10.4F * ui.em());
  bool changed = ImGui::InputTextWithHint("##filter", "Filter by name", name_part_.data(), name_part_.size());
  ui.name_control("file filter");
  ImGui::SameLine();
  ImGui::SetNextItemWidth(-FLT_MIN);
  changed |= combo(ui, {"file kind", "", "List only this kind of file, judged by its name"}, filter_,
                   file_filter_names);
  if (changed) apply_filter();
}

void FileDialog::draw_new_folder(Interface& ui, bool starting) {
  ImGui::SetNextItemWidth(-5 * ui.em());
  if (starting) ImGui::SetKeyboardFocusHere();
  bool accepted = ImGui::InputTextWithHint("##folder", "The new folder's name", new_folder_->data(),
                                           new_folder_->size(), ImGuiInputTextFlags_EnterReturnsTrue);
  ui.name_control("new folder name");
  ImGui::SameLine();
  accepted |= ui.button("create folder", "Create", nullptr);
  if (!accepted) return;
  const fs::path folder = folder_ / new_folder_->data();
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) {
    warning_ = fmt::format("Cannot make '{}': {}", folder.string(), error.message());
    return;
  }
  enter(folder);
  focus_name_ = true;
}

void FileDialog::draw_kinds(const ViewContext& context) {
  for (std::size_t kind = 0; kind < save_kinds.size(); ++kind) {
    const auto what = static_cast<SaveKind>(kind);
    if (kind > 0) ImGui::SameLine();
    keep_on_line(1.8F * context.ui.em() + text_width(save_kinds.at(kind).label));
    ImGui::BeginDisabled((context.plays() && what == SaveKind::checkpoint) ||
                         (what == SaveKind::tagged &&
                          (!context.frame || context.frame->info->marks.shown(context.choices.tags) == 0)));
    if (ImGui::RadioButton(save_kinds.at(kind).label, saving_ == what)) {
      saving_ = what;
      suggest_name(context);
      focus_name_ = true;
    }
    ImGui::EndDisabled();
    context.ui.name_control("save " + lower_case(save_kinds.at(kind).label));
  }
  faint_text(save_kinds.at(static_cast<std::size_t>(*saving_)).help);
}

bool FileDialog::draw_entries(Interface& ui) {
  bool accepted = false;
  std::optional<fs::path> entered;
  ImGui::BeginChild("entries", {0, std::max(ImGui::GetContentRegionAvail().y - 4.8F * ui.em(), 4 * ui.em())},
                    true, ImGuiWindowFlags_NoNav);
  if (listed_.empty())
    faint_text(entries_.empty() ? "This folder is empty." : "Nothing here passes the filter.");
  ImGuiListClipper clipper;
  for (clipper.Begin(static_cast<int>(listed_.size())); clipper.Step();) {
    for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) {
      const FolderEntry& entry = entries_[listed_[static_cast<std::size_t>(row)]];
      const glm::vec2 end = cursor_place() + glm::vec2(room_across(), 0);
      const std::string name = entry.name.string();
      if (list_item(ui, "file " + name, entry.folder ? name + "/" : name, name == name_.data(), nullptr,
                    12.5F * ui.em())) {
        if (entry.folder) entered = folder_ / entry.name;
        if (!entry.folder) set_name(name);
      }
      accepted |=
          !entry.folder && name == name_.data() && ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(0);
      text_before(end, entry.modified, colours::faint);
      if (!entry.folder)
        text_before(end - glm::vec2(8.2F * ui.em(), 0), with_unit(static_cast<double>(entry.bytes), "B"),
                    colours::faint);
    }
  }
  if (entered) ImGui::SetScrollY(0);
  ImGui::EndChild();
  if (entered) enter(*entered);
  return accepted;
}

void FileDialog::draw(const ViewContext& context, Area room) {
  Interface& ui = context.ui;
  if (focus_name_) ImGui::SetNextWindowFocus();
  ui.begin_window("files", centred_in(room, glm::dvec2(42, 34) * double{ui.em()}));
  ui.heading(saving_        ? (context.choices.editing ? "Save the scene" : "Save")
             : take_choice_ ? "Add a file"
                            : "Open");
  if (saving_ && !context.choices.editing) draw_kinds(context);
  draw_place(ui);
  bool accepted = draw_entries(ui);

  ImGui::SetNextItemWidth(-FLT_MIN);
  if (std::exchange(focus_name_, false)) ImGui::SetKeyboardFocusHere();
  accepted |=
      ImGui::InputTextWithHint("##name", "A name, or a whole path", name_.data(), name_.size(),
                               ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
  ui.name_control("file name");
  if (ImGui::IsItemEdited() && !accepted) set_name(name_.data());
  accepted |= ui.button("accept",
                        !saving_              ? "Open"
                        : !replacing_.empty() ? "Replace"
                                              : "Save",
                        nullptr, ButtonKind::primary);
  ImGui::SameLine();
  if (!saving_ && !take_choice_) {
    if (ui.button("play folder", "Play this folder", "Play its snapshots on a timeline")) {
      context.opening.request({{folder_.string()}});
      close();
    }
    ImGui::SameLine();
  }
  if (ui.button("cancel", "Cancel", nullptr)) close();
  warning_text(warning_);
  ui.end_window();
  if (accepted) accept(context);
}

void FileDialog::accept(const ViewContext& context) {
  const std::string name = name_.data();
  fs::path path = name.starts_with("~/") ? home_or_root() / name.substr(2) : folder_ / name;
  focus_name_ = true;
  std::error_code absent;
  if (fs::is_directory(path, absent)) {
    set_name({});
    enter(path);
    return;
  }
  if (!saving_) {
    take_choice_ ? take_choice_(path) : context.opening.request({{path.string()}});
    close();
    return;
  }
  if (!path.has_extension())
    path += *saving_ == SaveKind::tagged ? ".hdf5" : save_kinds.at(static_cast<std::size_t>(*saving_)).ending;
  try {
    check_saving(*saving_, path, context.input_info);
  } catch (const std::exception& error) {
    warning_ = spell_for_window(error.what());
    return;
  }
  if (fs::exists(path, absent) && std::exchange(replacing_, path) != path) {
    warning_ = "That file exists. Replace it?";
    return;
  }
  replacing_.clear();
  close();
  save_request_ = SaveRequest{*saving_, path};
}

}  // namespace polyglow
