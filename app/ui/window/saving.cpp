#include "app/ui/window/saving.hpp"

#include <fmt/ranges.h>

#include "app/io/files/output_file.hpp"
#include "app/io/formats/hdf5/gadget_hdf5.hpp"
#include "app/io/formats/snapshot_output.hpp"
#include "app/io/reports/density_file.hpp"
#include "app/io/scene/scene_writer.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {

void check_saving(Saved what, const std::filesystem::path& path, const Showing& showing) {
  if (is_stream(path)) throw InputError("that is a device or a pipe; give the name of a file");
  if (what == Saved::density) check_density_name(path);
  if (what == Saved::scene && lower_case(path.extension().string()) != ".toml")
    throw InputError("end a scene's name in .toml");
  for (const std::filesystem::path& file :
       what == Saved::snapshot ? SnapshotOutput(path, {}).files() : std::vector{path}) {
    check_output(file);
    if (what != Saved::scene) check_not_input(file, showing.files);
  }
}

Saver scene_saver(const std::filesystem::path& path, const SceneText& source,
                  const ViewSettings& view_settings, const std::optional<Parameters>& parameters) {
  return [=] {
    write_scene(path, source, view_settings, parameters);
    return path.string();
  };
}

Saver state_saver(Saved what, const std::filesystem::path& path, const ViewSettings& view_settings,
                  LiveRun& run) {
  const auto copy = std::make_shared<std::packaged_task<Capture(Simulation&)>>(
      [](Simulation& simulation) { return simulation.capture().value(); });
  const auto capture = std::make_shared<std::future<Capture>>(copy->get_future());
  run.call([copy](Simulation& simulation) { (*copy)(simulation); });
  return [=] {
    bool doubles = false;
    Snapshot snapshot = [&](const Capture& state) {
      Snapshot own = what == Saved::checkpoint ? state.checkpoint() : state.snapshot();
      doubles = state.needs_doubles(own.particles);
      return own;
    }(capture->get());
    snapshot.view_settings = view_settings;
    if (what == Saved::checkpoint) {
      write_gadget_hdf5(path, snapshot, {});
      return path.string();
    }
    const SnapshotOutput output(path, {.doubles = doubles});
    output.write(snapshot);
    std::string words = path.string();
    if (const std::string conversion = output.conversion(snapshot); !conversion.empty())
      words += ", with " + conversion;
    const std::vector<std::string> losses = output.losses(snapshot).of_particles;
    return losses.empty() ? words : fmt::format("{}, which drops {}", words, fmt::join(losses, "; "));
  };
}

}  // namespace polyglow
