#include <fmt/format.h>

#include <mutex>

#include "app/cli/commands/command_table.hpp"
#include "app/cli/output/console.hpp"
#include "app/cli/output/json.hpp"
#include "app/cli/output/progress.hpp"
#include "app/cli/results/recorder.hpp"
#include "app/cli/startup/fault_reporting.hpp"
#include "app/cli/startup/interruption.hpp"
#include "app/cli/startup/setup.hpp"
#include "app/engine/frames/annotations.hpp"
#include "app/engine/frames/camera/video_camera.hpp"
#include "app/engine/playback/playback.hpp"
#include "app/engine/simulation.hpp"
#include "app/engine/workers/watchdog.hpp"
#include "app/io/media/legend.hpp"
#include "app/io/media/video_file.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

/// Spreads the frames evenly over a whole series. A single frame shows its start.
FrameSchedule plan_frames(const Options& options, const Playback& playback) {
  const std::size_t frames = options.frames.value_or(
      usual_frames(playback.view_settings().path, playback.end(), options.frames_per_second));
  return {frames, options.frames_per_second, 0,
          frames == 1 ? 0 : playback.end() / static_cast<double>(frames - 1)};
}

/// The system that a video shows.
struct VideoSource {
  std::unique_ptr<ParticleSystem> system;
  FrameSchedule schedule;
  /// Brings the system to a position of the schedule. Returns the view's lead, or nothing if stopped.
  std::function<std::optional<double>(double position)> seek;
};

VideoSource open_source(Setup& setup, const Options& options, const Screen& screen, Cluster& cluster,
                        const FaultPolicy& fault_policy) {
  const std::stop_token stop = fault_policy.quitting;
  if (!setup.series.empty()) {
    auto owner = std::make_unique<Playback>(std::move(setup.input), series_of(setup), setup.devices,
                                            setup.plan, screen, fault_policy);
    Playback& playback = *owner;
    return {std::move(owner), plan_frames(options, playback), [&playback, stop](double position) {
              return playback.show(position, stop) ? std::optional(0.0) : std::nullopt;
            }};
  }
  auto owner = std::make_unique<Simulation>(std::move(setup.input), setup.parameters, setup.devices,
                                            setup.plan, screen, cluster, fault_policy);
  Simulation& simulation = *owner;
  simulation.set_backwards(setup.backwards);
  return {std::move(owner),
          plan_run_frames(simulation, options.frames, options.frames_per_second, options.steps,
                          setup.schedule.until),
          [&simulation, stop](double position) { return seek_frame(simulation, position, stop); }};
}

/// The root's video. In a cluster, a lost device ends the process from another thread, which first finishes
/// it.
class RootVideo {
 public:
  RootVideo(const Options& options, PictureSize size)
      : file_(options.video, size.width, size.height, options.frames_per_second, options.overwrite) {}

  void add(Image frame) {
    const std::scoped_lock lock(mutex_);
    if (!written_) file_.add(std::move(frame));
  }

  std::string finish() {
    const std::scoped_lock lock(mutex_);
    if (!written_) written_ = file_.finish();
    return *written_;
  }

  /// Finishes it after a failure, and returns a sentence on the outcome.
  std::string salvage() try {
    return "The video ends there, with " + finish();
  } catch (const std::exception&) {
    return current_failure();
  }

 private:
  std::mutex mutex_;
  VideoFile file_;
  std::optional<std::string> written_;
};

/// All ranks draw each frame. Only the root has a video, and only it reports why that ends early.
void record_frames(Setup& setup, const Options& options, std::optional<RootVideo>& video, PictureSize size,
                   Cluster& cluster, FaultPolicy fault_policy) {
  const std::stop_source stop;
  const Interruption interruption([&] { stop.request_stop(); });
  const auto offscreen = make_kept_if_hung<Offscreen>(options.gl, setup.devices[setup.plan.devices[0]]);
  Recorder recorder(options);
  fault_policy.quitting = stop.get_token();
  fault_policy.rescue = [&](const Capture& capture) {
    const std::string saved = recorder.rescue(capture);
    return cluster.place().size > 1 && video ? fmt::format("{}. {}", saved, video->salvage()) : saved;
  };
  const InputUnits units = units_of(setup.input);
  const VideoSource source = open_source(setup, options, offscreen->screen(), cluster, fault_policy);
  ParticleSystem& system = *source.system;
  const FrameSchedule& schedule = source.schedule;

  std::optional<VideoCamera> camera;
  std::size_t frame = 0;
  double time = system.time();
  std::string stop_reason = "interrupted";
  const Stopwatch stopwatch;
  for (Progress progress; frame < schedule.frames && !cluster.any(stop.stop_requested()); ++frame) {
    std::optional<double> lead;
    try {
      lead = source.seek(schedule.position(frame));
    } catch (const InputError& error) {
      if (!video) return;
      throw InputError(fmt::format("{}. The video ends there, with {}", error.what(), video->finish()));
    } catch (const Inaccurate& error) {
      if (const std::optional<Capture> capture = system.capture())
        stop_reason = fmt::format("{}. {}", error.what(), recorder.rescue(*capture));
    } catch (const StepsFailed&) {
      stop_reason = current_failure();
    } catch (const std::exception&) {
      // Other failures are this rank's alone, and the others would wait for it.
      stop_reason = current_failure();
      cluster.lose_device(stop_reason);
    }
    if (!lead) break;
    if (!camera)
      camera.emplace(system, system.view_settings(),
                     offscreen->fitted(system, automatic_view(system, size.width, size.height)));
    const View& view = camera->view(schedule, frame, *lead);
    time = time_after(units, system.time(), *lead);
    const Surface& picture = offscreen->render(system, view);
    if (!video) continue;
    Image image{size.width, size.height, read_pixels(picture)};
    video->add(options.legend ? with_legend(std::move(image),
                                            {units, time, view.camera.span(), view.colouring, view.look,
                                             annotations_of(view, *system.inspector().frame_info(), units)})
                              : std::move(image));
    const double done = static_cast<double>(frame + 1) / static_cast<double>(schedule.frames);
    const std::string when =
        units.cosmology ? epoch_text(*units.cosmology, time) : fmt::format("time {:.6g}", time);
    progress.show(fmt::format("frame {} of {}, {}", frame + 1, schedule.frames, when), done,
                  stopwatch.seconds() * (1 / done - 1));
  }
  if (!video) return;
  const std::string written = video->finish();
  if (frame < schedule.frames)
    throw std::runtime_error(fmt::format("{}. The video ends there, with {}", stop_reason, written));
  print_status("saved {}\n", written);
  if (options.json)
    print_result("{}", dump({{"frames", schedule.frames},
                             {"fps", schedule.frames_per_second},
                             {"size", {size.width, size.height}},
                             {"count", system.count()},
                             {"steps", system.steps_taken()},
                             {"time", time},
                             {"snapshots", setup.series.size()},
                             {"seconds", stopwatch.seconds()}}));
}

}  // namespace

void record_command(const Options& options, Cluster& cluster) {
  if (options.video.empty())
    throw InputError("the video needs a name; add --output FILE.mp4, or FILE.png for numbered pictures");
  const PictureSize size = options.size.value_or(PictureSize{1920, 1080});
  std::optional<RootVideo> video;
  if (cluster.is_root()) video.emplace(options, size);
  defer_closed_pipe();
  Setup setup = set_up(options, cluster);
  check_not_input(options.video, setup.files);
  // A series is not simulated, so the root plays it alone.
  const bool plays = !setup.series.empty();
  if (plays && !cluster.is_root()) {
    // If a signal ended this rank, the launcher would kill the root before it has finished the video.
    const Interruption ignored([] {});
    setup.input = {};
    return cluster.barrier();
  }
  with_fault_reporting(options, setup.devices, cluster, [&](FaultPolicy fault_policy) {
    record_frames(setup, options, video, size, plays ? single_process() : cluster, std::move(fault_policy));
  });
  if (plays) cluster.barrier();
}

}  // namespace polyglow
