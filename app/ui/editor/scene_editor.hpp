#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "app/ui/editor/editor_view.hpp"
#include "app/ui/files/background_tasks.hpp"
#include "app/ui/window/waking_task.hpp"
#include "compute/model/run/digest.hpp"

namespace polyglow {

/// The scene that the user is building, with its history of edits and its preview. It changes no run: the
/// scene starts only when the user asks. Only the main thread calls it.
class SceneEditor {
 public:
  /// Forgets its scene, because another input has opened.
  void begin();
  /// Pauses the run, and takes its scene unless the editor has one already.
  void enter(const ViewContext& context);
  /// Replaces the scene, as an edit that can be undone.
  void load(const std::string& name, const SceneText& source);

  [[nodiscard]] const SceneDocument& scene() const { return now_.scene; }
  /// The last preview that could be made, which may be of an earlier text.
  [[nodiscard]] const ScenePreview& preview() const { return *preview_; }
  /// Whether the preview is of the present text.
  [[nodiscard]] bool is_valid() const { return previewed_ == now_.scene && fault_.empty(); }
  /// The preview if it is of the present text, and otherwise one with no parts.
  [[nodiscard]] ScenePreview valid_preview() const { return is_valid() ? preview() : ScenePreview(); }
  [[nodiscard]] const std::string& fault() const { return fault_; }
  [[nodiscard]] const std::optional<SceneItem>& chosen() const { return now_.chosen; }
  void choose(std::optional<SceneItem> item) { now_.chosen = item; }

  /// Makes one edit. If it `joins` the last, they are undone together. What `change` throws is shown at the
  /// next redraw, and leaves the scene as it was.
  void edit(const std::function<void(SceneDocument&)>& change, bool joins = false);
  /// Makes an edit that adds an item, chooses that, and brings it into view.
  void add(const std::function<SceneItem(SceneDocument&, const ScenePreview&)>& change);
  void add_file(const std::filesystem::path& file);
  [[nodiscard]] bool can_undo() const { return !past_.empty(); }
  [[nodiscard]] bool can_redo() const { return !undone_.empty(); }
  void undo() { move_through(past_, undone_); }
  void redo() { move_through(undone_, past_); }

  /// Takes what the mouse and the camera's keys did, and leaves none of it for the run's picture.
  void take_input(const ViewContext& context, Input& input, Area room);
  void draw_picture(const ViewContext& context, Area room);

  /// Asks for the scene to replace the run.
  void start(const ViewContext& context) const {
    context.opening.request({{now_.name}, scene().source(), true});
  }
  /// Whether it has edits that are in no file.
  [[nodiscard]] bool unsaved() const { return now_.edited && *saved_ != digest_of(scene().source().text); }
  /// Sets what is called before a scene with such edits is replaced.
  void on_replacing(std::function<void()> keep) { keep_ = std::move(keep); }
  /// The name to offer when it is saved.
  [[nodiscard]] std::string file_name() const;
  BackgroundTasks::Task saver(const std::filesystem::path& path);
  [[nodiscard]] EditorReport report() const {
    return {scene().source().text, fault_, previewed_ == now_.scene};
  }

 private:
  struct Version {
    std::string name{};
    SceneDocument scene = SceneDocument();
    std::optional<SceneItem> chosen{};
    bool edited = false;
  };

  void move_through(std::vector<Version>& from, std::vector<Version>& to);
  void update_preview();
  void take_preview(ScenePreview preview);

  std::function<void()> keep_;
  Version now_;
  std::vector<Version> past_;
  std::vector<Version> undone_;
  /// A task sets this to the digest of the text that it has saved.
  std::shared_ptr<std::atomic<std::uint64_t>> saved_ = std::make_shared<std::atomic<std::uint64_t>>(0);
  bool loaded_by_user_ = false;  ///< The scene is one that the user chose, and not that of the run.
  bool drag_has_edited_ = false;
  std::string refusal_;  ///< Why the last edit was not made.

  std::shared_ptr<PreviewMaker> maker_;
  WakingTask<ScenePreview> making_;
  std::optional<SceneDocument> in_making_;
  std::optional<SceneDocument> previewed_;  ///< The text that the preview or the fault is of.
  std::shared_ptr<const ScenePreview> preview_ = std::make_shared<const ScenePreview>();
  std::string fault_;
  bool reframes_ = false;  ///< The camera is to frame the preview of the present text.
  EditorView view_;
};

}  // namespace polyglow
