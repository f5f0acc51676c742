#include "app/ui/window/viewer.hpp"

#include <GLFW/glfw3.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "app/io/user/trust.hpp"
#include "app/ui/run/simulation_calls.hpp"

namespace polyglow {
namespace {

/// ImGui needs this many more frames to show the outcome of an event.
constexpr int settling_frames = 3;
/// The interval between redraws while waiting for something that sends no event.
constexpr double polling_seconds = 0.05;

}  // namespace

Viewer::Viewer(ViewerSettings settings)
    : settings_(std::move(settings)),
      preferences_(settings_.remembered, settings_.devices, messages_),
      window_("Polyglow", settings_.width, settings_.height, settings_.api,
              {preferences_.values().window_width, preferences_.values().window_height}),
      input_(window_),
      ui_(window_),
      open_run_(messages_),
      tasks_(messages_),
      unsaved_(tasks_),
      screenshots_(settings_.screenshot_folder, messages_),
      frame_capture_(pane_, tasks_, messages_),
      benchmark_(settings_.screenshot_folder),
      monitor_(settings_.devices),
      compile_watch_(std::make_shared<CompileWatch>(settings_.devices)),
      panels_(settings_.devices, settings_.screenshot_folder, dialog_, benchmark_, monitor_, selector_,
              tasks_),
      scheduler_(window_, pane_, settings_.devices),
      presenter_(window_, ui_, pane_, panels_, preferences_.values()),
      stills_(pane_, presenter_, screenshots_, settings_.devices),
      commands_(window_, pane_, dialog_, stills_, unsaved_, benchmark_, selector_) {
  choices_.legend = preferences_.values().legend;
}

void Viewer::begin(InputInfo input) {
  const InputInfo& last = open_run_.input();
  const ViewSettings view = opening_.take_scene_start() ? with_edits(input.view_settings, last.view_settings,
                                                                     view_settings(), input.name == last.name)
                                                        : input.view_settings;
  glfwSetWindowTitle(window_.handle(), (input.name + " - Polyglow").c_str());
  rig_ = CameraRig(view);
  if (!opening_.from_editor()) {
    if (preferences_.values().keeps_work) unsaved_.keep_edits(editor_);
    editor_.begin();
  }
  choices_.begin(view, input.steps_per_second);
  open_run_.begin(std::move(input));
  opening_.dismiss_failure();
  unsaved_.begin();
  panels_.begin();
  scheduler_.begin();
  commands_.begin();
}

void Viewer::show(LiveRun& run, const std::function<bool(const ViewerReport&)>& on_redraw) {
  const ViewContext context{.ui = ui_,
                            .run = run,
                            .status = open_run_.status(),
                            .input_info = open_run_.input(),
                            .incidents = open_run_.incidents(),
                            .frame = pane_.frame(),
                            .choices = choices_,
                            .settings = preferences_.values(),
                            .rig = rig_,
                            .frame_capture = frame_capture_,
                            .opening = opening_,
                            .messages = messages_,
                            .editor = editor_,
                            .compiling_for = compile_watch_->compiling_for()};
  editor_.on_replacing([this] {
    if (preferences_.values().keeps_work) unsaved_.keep_edits(editor_);
  });
  if (const auto limit = context.input_info.steps_per_second) run.limit_rate(*limit);
  int frames_to_settle = settling_frames;
  while (stays_open()) {
    const Stopwatch stopwatch;
    const bool changing = redraw(context);
    if (choices_.quit || context.status.failed || on_redraw(report_)) break;
    // Not every display makes a swap wait for its refresh.
    const double part_of_refresh = frame_capture_.recording() ? 0.25 : 0.95;
    std::this_thread::sleep_for(
        std::chrono::duration<double>(part_of_refresh * window_.refresh_seconds() - stopwatch.seconds()));
    benchmark_.note_presented(context.status);
    if (take_activity()) frames_to_settle = settling_frames;
    if ((changing && !benchmark_.holds_drawing()) || frames_to_settle > 0) {
      frames_to_settle = std::max(frames_to_settle - 1, 0);
      glfwPollEvents();
    } else {
      wait_for_events();
    }
  }
  frame_capture_.stop();
  poll(context);
  unsaved_.keep_all(context);
  pane_.frames().request({});
  if (settings_.width == 0) preferences_.remember_size(window_);
  preferences_.save(choices_, context.status.plan.devices);
}

/// Takes what the other threads have to report.
void Viewer::poll(const ViewContext& context) {
  if (open_run_.poll(context.run)) choices_.panels_shown = true;
  unsaved_.watch(open_run_.status());
  benchmark_.poll(context);
  compile_watch_->poll();
  monitor_.poll(
      context.status, choices_.speed_limited ? std::optional<double>(choices_.speed_limit) : std::nullopt,
      context.frame ? static_cast<double>(context.frame->view.width) * context.frame->view.height : 0);
  tasks_.poll();
  if (!tasks_.running()) messages_.expire();
}

bool Viewer::redraw(const ViewContext& context) {
  const Stopwatch stopwatch;
  poll(context);
  Input input = input_.take_input(ui_.covered());
  ui_.note_keys(input.keys);
  commands_.handle(context, input);
  if (benchmark_.shown()) return redraw_benchmark(context);

  // The workers get the next view first, so that they draw it while this thread composites the last.
  const bool camera_moving = scheduler_.request_view(context, input);
  const bool new_picture = scheduler_.receive_picture(context);
  if (!window_.minimised()) {
    presenter_.present(context);
    scheduler_.note_presented();
  }
  if (const auto request = dialog_.take_save_request()) save_file(context, *request, pane_, tasks_);
  if (new_picture && !frame_capture_.busy() && !scheduler_.drafting())
    pane_.note_compositing(stopwatch.seconds());
  if (pane_.frame() && presenter_.redraws() > 0 && std::exchange(choices_.screenshot, false))
    stills_.take_screenshot(context, scheduler_.frames_per_second());
  const bool writing = screenshots_.poll();
  preferences_.save(choices_, context.status.plan.devices);

  // The messages may have changed after they were drawn.
  const bool new_message = report_.news != messages_.notice() || report_.trouble != messages_.error();
  update_report();
  return ui_.take_layout_changed() || new_message || camera_moving || writing || !choices_.commands.empty() ||
         (new_picture && frame_capture_.busy());
}

/// The workers draw nothing meanwhile, and the window draws only between the repeats of a benchmark.
bool Viewer::redraw_benchmark(const ViewContext& context) {
  pane_.frames().request({});
  if (!window_.minimised())
    benchmark_.holds_drawing() ? presenter_.take_input_only(context) : presenter_.present(context);
  if (!window_.minimised() && std::exchange(choices_.screenshot, false)) {
    messages_.dismiss();
    screenshots_.save(presenter_.draw_image(context, window_.framebuffer_size()));
  }
  const bool writing = screenshots_.poll();
  const bool new_message = report_.news != messages_.notice();
  update_report();
  return ui_.take_layout_changed() || benchmark_.changing() || writing || new_message;
}

bool Viewer::take_activity() {
  const bool active = input_.take_activity() || Interface::has_queued_events();
  if (active) report_.input_redraw = presenter_.redraws();
  return active;
}

void Viewer::wait_for_events() {
  const LiveStatus& status = open_run_.status();
  // Kernels are compiled before the first step on new workers.
  const bool starting = !pane_.frame() || status.deploying || !compile_watch_->compiling_for().empty() ||
                        (!status.paused && !status.playing && status.steps_per_second == 0);
  const bool waiting = frame_capture_.busy() || tasks_.running() || !messages_.notice().empty() ||
                       !opening_.name().empty() || starting || ui_.animating() || panels_.awaits_box();
  const bool monitoring = panels_.shows_monitor() && !window_.minimised();
  if (waiting && !benchmark_.holds_drawing()) {
    glfwWaitEventsTimeout(polling_seconds);
  } else if (monitoring && (!status.paused || monitor_.has_sensors())) {
    glfwWaitEventsTimeout(status.paused ? 2 : 0.5);
  } else {
    glfwWaitEvents();
  }
}

void Viewer::update_report() {
  const InputInfo& input = open_run_.input();
  report_.name = input.name;
  report_.notes = input.notes;
  report_.snapshots = input.series.size();
  report_.run = open_run_.status();
  report_.incidents = open_run_.incidents();
  report_.opening = opening_.name();
  report_.opening_failure = opening_.failure();
  report_.opening_progress = opening_.progress();

  const std::optional<FrameRequest>& frame = pane_.frame();
  report_.view = frame ? frame->view : View();
  report_.picture_step = frame ? frame->stamp.step : 0;
  report_.picture_time = frame ? frame->info->time : 0;
  report_.picked = frame ? frame->info->watched : std::nullopt;
  report_.pictures = scheduler_.pictures();
  report_.camera_seconds = scheduler_.latency_seconds();

  report_.redraws = presenter_.redraws();
  report_.controls = ui_.controls();
  report_.minimised = window_.minimised();
  report_.full_screen = window_.full_screen();
  report_.news = messages_.notice();
  report_.trouble = messages_.error();
  report_.screenshot = screenshots_.last_saved();
  report_.benchmark = benchmark_.report();
  report_.monitor = &monitor_.state();
  report_.compiling_for = compile_watch_->compiling_for();
  report_.clipped = ui_.clipped();
  report_.tab_scrolls = panels_.tab_scrolls();
  report_.swaps = presenter_.swaps();
  report_.tags.clear();
  for (const auto& tag : frame ? frame->info->marks.tags : Marks().tags) {
    if (tag) report_.tags.push_back(tag->count);
  }
  report_.orbit = frame && frame->info->orbit ? std::optional(frame->info->orbit->orbit) : std::nullopt;
  report_.picked_name =
      report_.picked ? particle_title(report_.picked->particle, input.view_settings, *frame->info->palette)
                     : "";
  report_.editor = choices_.editing ? std::optional(editor_.report()) : std::nullopt;
  report_.keyframes = choices_.path.size();
  report_.recording = frame_capture_.recording();
  report_.frames_recorded = frame_capture_.frames_done();
}

bool Viewer::ask_trust(const std::string& input, const std::string& code,
                       const std::function<void(const ViewerReport&)>& on_redraw) {
  report_.asking = visible_text(code);
  std::optional<bool> answer;
  while (!answer && stays_open()) {
    glfwWaitEventsTimeout(polling_seconds);
    const Input events = input_.take_input({});
    answer = presenter_.present_trust_question(input, report_.asking);
    if (std::ranges::count(events.keys, GLFW_KEY_ESCAPE) > 0) answer = false;
    take_activity();
    update_report();
    on_redraw(report_);
  }
  report_.asking.clear();
  report_.input_redraw = presenter_.redraws();
  wake();
  return answer.value_or(false);
}

void Viewer::show_opening(std::string name, const std::string& failure) {
  opening_.set_state(std::move(name), failure);
  wake();
}

void Viewer::show_incident(const std::string& description) {
  open_run_.add_incident(description);
  wake();
}

void Viewer::close() {
  closing_ = true;
  wake();
}

void Viewer::hide() {
  opening_.cancel();
  if (preferences_.values().keeps_work) unsaved_.keep_edits(editor_);
  glfwHideWindow(window_.handle());
}

Image Viewer::final_picture(ParticleSystem& system) {
  return draw_system(system, pane_, scheduler_.full_view(rig_, choices_), choices_.stops);
}

}  // namespace polyglow
