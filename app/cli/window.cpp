#include "app/cli/commands.hpp"
#include "app/cli/interruption.hpp"
#include "app/cli/setup.hpp"
#include "app/cli/summary.hpp"
#include "app/io/csv.hpp"
#include "app/io/output_file.hpp"
#include "app/ui/viewer.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {

void window_command(const Options& options, Cluster& cluster) {
  if (cluster.place().size > 1)
    throw InputError("the window runs in one process; under mpirun, use 'polyglow run' with --frame");
  Setup setup = set_up(options, cluster);
  const PictureSize size = options.size.value_or(PictureSize());
  Viewer viewer({.name = setup.name,
                 .devices = setup.devices,
                 .api = options.gl,
                 .width = size.width,
                 .height = size.height,
                 .screenshot_folder = options.screenshot_folder});
  LiveRun run(
      [&setup, screen = viewer.screen()] {
        return std::make_unique<Simulation>(std::move(setup.input), setup.parameters, setup.devices,
                                            setup.plan, screen);
      },
      {options.steps, options.until}, options.paused, Viewer::wake);

  const Interruption interruption([&] { viewer.close(); });
  viewer.show(run, [&](const ViewerReport& report) {
    if (options.status_file.empty()) return;
    OutputFile file(options.status_file);
    file.write(viewer_json(report));
    file.commit();
  });

  const double rate = run.status().steps_per_second;
  const std::unique_ptr<Simulation> simulation = run.finish();
  if (!options.output.empty()) write_csv(options.output, simulation->particles());
  if (!options.frame.empty()) write_png(options.frame, viewer.final_picture(*simulation));
  if (options.json)
    print_summary(*simulation, {simulation->measure(), rate > 0 ? 1 / rate : 0, simulation->force_error()},
                  true);
}

}  // namespace polyglow
