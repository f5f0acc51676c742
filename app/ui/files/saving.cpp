#include "app/ui/files/saving.hpp"

#include <fmt/ranges.h>

#include "app/engine/failure.hpp"
#include "app/io/files/output_file.hpp"
#include "app/io/formats/hdf5/gadget_hdf5.hpp"
#include "app/io/formats/snapshot_output.hpp"
#include "app/io/reports/density_file.hpp"
#include "app/io/scene/scene_writer.hpp"
#include "app/ui/editor/scene_editor.hpp"
#include "app/ui/run/simulation_calls.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

/// Returns the name of the file, with what writing it has changed or dropped.
std::string write_snapshot(const std::filesystem::path& path, const Snapshot& snapshot, bool doubles,
                           OtherFields fields = {}) {
  const SnapshotOutput output(path, {.doubles = doubles});
  const StoredFields stored = output.prepare(std::move(fields), snapshot);
  output.write(snapshot, stored);
  std::string description = path.string();
  if (const std::string conversion = output.conversion(snapshot); !conversion.empty())
    description += ", with " + conversion;
  std::vector<std::string> losses = output.losses(snapshot).of_particles;
  if (!stored.dropped.empty())
    losses.push_back(fmt::format("the fields {}", fmt::join(stored.dropped, ", ")));
  return losses.empty() ? description
                        : fmt::format("{}, which drops {}", description, fmt::join(losses, "; "));
}

/// Returns a task that writes the particles of the tags that are shown, with their rows of the file's other
/// fields.
BackgroundTasks::Task tagged_saver(const std::filesystem::path& path, const ViewContext& context) {
  const auto state = ask_run(context.run, [](ParticleSystem& system) {
                       return std::pair(system.capture().value(), system.inspector().frame_info()->marks);
                     }).share();
  return [path, state, look = context.choices.tags] {
    const auto& [capture, marks] = state.get();
    const Snapshot whole = capture.snapshot();
    const std::uint32_t shown = marks.shown(look);
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < whole.count(); ++row) {
      bool tagged = false;
      for (std::size_t k = 0; k < most_tags; ++k)
        tagged = tagged || ((shown >> k & 1U) != 0 && marks.tags.at(k)->holds(row));
      if (tagged) rows.push_back(row);
    }
    if (rows.empty()) throw InputError("no particle here is tagged, so nothing was saved");
    OtherFields fields;
    std::string without;
    try {
      fields = fields_of(whole).all().of_rows(rows);
    } catch (const std::exception&) {
      without = ", without the input's other fields: " + current_failure();
    }
    return fmt::format(
        "{} particles as {}{}", rows.size(),
        write_snapshot(path, rows_of(whole, rows), capture.needs_doubles(whole), std::move(fields)), without);
  };
}

}  // namespace

void check_saving(SaveKind what, const std::filesystem::path& path, const InputInfo& input) {
  if (is_stream(path)) throw InputError("that is a device or a pipe; give the name of a file");
  if (what == SaveKind::density) check_density_name(path);
  if (what == SaveKind::scene && lower_case(path.extension().string()) != ".toml")
    throw InputError("end a scene's name in .toml");
  for (const std::filesystem::path& file : what == SaveKind::snapshot || what == SaveKind::tagged
                                               ? SnapshotOutput(path, {}).files()
                                               : std::vector{path}) {
    check_output(file);
    if (what != SaveKind::scene) check_not_input(file, input.files);
  }
}

void save_file(const ViewContext& context, const SaveRequest& request, PicturePane& pane,
               BackgroundTasks& tasks) {
  const std::filesystem::path& path = request.path;
  const std::string activity = "Saving " + path.filename().string();
  if (request.what == SaveKind::scene && context.choices.editing)
    return tasks.start(activity, context.editor.saver(path));
  if (request.what == SaveKind::tagged) return tasks.start(activity, tagged_saver(path, context));
  if (request.what == SaveKind::scene) return tasks.start(activity, scene_saver(path, context));
  if (request.what != SaveKind::density)
    return tasks.start(activity, state_saver(request.what, path, context));

  if (context.frame_capture.busy() || !pane.frame())
    return context.messages.warn("Nothing was saved: wait for the picture, or for the recording to end");
  const auto write = [&pane, &tasks, activity, path] {
    tasks.start(activity, [path, map = read_density(pane.compositor(), *pane.frame())] {
      write_density(path, map);
      return fmt::format("{}, with pixels {:.9g} wide", path.string(), map.pixel);
    });
  };
  const View& view = pane.frame()->view;
  context.frame_capture.shoot({{view.width, view.height}, write, true});
}

BackgroundTasks::Task scene_saver(const std::filesystem::path& path, const ViewContext& context) {
  // A series has no parameters, and a run has none until its workers have started.
  const auto parameters =
      context.plays() || !context.status.landmarks ? std::nullopt : std::optional(context.status.parameters);
  return [path, parameters, source = context.input_info.source, view_settings = context.view_settings()] {
    write_scene(path, source, view_settings, parameters);
    return path.string();
  };
}

BackgroundTasks::Task state_saver(SaveKind what, const std::filesystem::path& path,
                                  const ViewContext& context,
                                  const std::shared_ptr<const SavedState>& instead) {
  const auto capture =
      instead ? nullptr : std::make_shared<std::future<Capture>>(request_capture(context.run));
  return [what, path, capture, instead, view_settings = context.view_settings()] {
    bool doubles = false;
    Snapshot snapshot = [&](const Capture& state) {
      Snapshot own = what == SaveKind::checkpoint ? state.checkpoint() : state.snapshot();
      doubles = state.needs_doubles(own);
      return own;
    }(instead ? instead->capture() : capture->get());
    snapshot.view_settings = view_settings;
    if (what == SaveKind::checkpoint) {
      write_gadget_hdf5(path, snapshot, {});
      return path.string();
    }
    return write_snapshot(path, snapshot, doubles);
  };
}

}  // namespace polyglow
