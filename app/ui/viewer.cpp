#include "app/ui/viewer.hpp"

#include <GLFW/glfw3.h>
#include <fmt/core.h>

#include <utility>

#include "app/engine/offscreen.hpp"
#include "app/ui/help_panel.hpp"
#include "app/ui/wording.hpp"

namespace polyglow {
namespace {

/// ImGui needs this many more frames to show the outcome of an event.
constexpr int settling_frames = 2;

}  // namespace

Viewer::Viewer(ViewerSettings settings)
    : settings_(std::move(settings)),
      window_("Polyglow", settings_.width, settings_.height, settings_.api),
      ui_(window_),
      frames_(wake),
      gpu_panel_(settings_.devices),
      bench_panel_(settings_.screenshot_folder, wake),
      screenshots_(settings_.screenshot_folder) {}

void Viewer::close() {
  closing_ = true;
  wake();
}

void Viewer::hide() {
  glfwHideWindow(window_.handle());
}

void Viewer::tell_of_incident(std::string words) {
  const std::scoped_lock lock(telling_);
  incidents_.push_back(std::move(words));
  wake();
}

void Viewer::begin(const std::string& name, std::vector<std::string> notes, const Staging& staging) {
  glfwSetWindowTitle(window_.handle(), (name + " - Polyglow").c_str());
  report_ = {};
  report_.name = name;
  report_.notes = std::move(notes);
  rig_ = CameraRig(staging);
  run_panel_ = {};
  choices_.stops = static_cast<float>(staging.exposure);
  choices_.colour_by_worker = staging.colour_by_worker;
  unanswered_.clear();
}

void Viewer::tell_of_opening(std::string name, std::string failure) {
  report_.opening = std::move(name);
  report_.opening_failure = std::move(failure);
  choices_.panels_shown = choices_.panels_shown || !report_.opening_failure.empty();
  wake();
}

void Viewer::show(LiveRun& run, const std::function<bool(const ViewerReport&)>& on_redraw) {
  int unsettled = settling_frames;
  while (!closing_ && glfwWindowShouldClose(window_.handle()) == GLFW_FALSE) {
    const Stopwatch stopwatch;
    const bool moving = redraw(run);
    if (choices_.quit || report_.run.failed || on_redraw(report_)) break;
    // Not every display holds a swap back to its refresh.
    std::this_thread::sleep_for(
        std::chrono::duration<double>(0.95 * window_.refresh_seconds() - stopwatch.seconds()));
    if (window_.take_activity()) unsettled = settling_frames;
    if (moving || unsettled > 0) {
      unsettled = std::max(unsettled - 1, 0);
      glfwPollEvents();
    } else {
      glfwWaitEvents();
    }
  }
  frames_.request({});
}

bool Viewer::redraw(LiveRun& run) {
  const std::string overflow = std::exchange(report_.run, run.status()).overflow;
  if (report_.run.overflow != overflow) choices_.panels_shown = true;
  {
    const std::scoped_lock lock(telling_);
    for (std::string& words : std::exchange(incidents_, {})) {
      report_.incidents.push_back(std::move(words));
      choices_.panels_shown = true;
    }
  }
  report_.benchmark = bench_panel_.poll(run);
  const Input input = window_.take_input(panel_width());
  if (input.dropped) dropped_ = input.dropped;
  for (const int key : input.keys) {
    for (const Action& action : actions()) {
      if (action.key == key && !ImGui::GetIO().WantTextInput) action.perform(run, report_.run, choices_);
    }
  }
  if (window_.framebuffer_size().y == 0) {
    frames_.request(requested_ = {});
    return false;
  }

  // The workers get the view first, so that they draw while this thread composites.
  const bool gliding = update_view(input);
  update_picture();
  draw_panels(run);
  present();
  if (choices_.screenshot && report_.pictures > 0) take_screenshot();
  const bool saving = screenshots_.poll();
  report_.screenshot = screenshots_.last_saved();
  return gliding || saving;
}

float Viewer::panel_width() const {
  return choices_.panels_shown ? std::min(24 * ui_.em(), 0.6F * static_cast<float>(window_.size().x)) : 0;
}

bool Viewer::update_view(const Input& input) {
  const glm::ivec2 pixels = window_.framebuffer_size();
  const glm::dvec2 size = window_.size();
  const int width = pixels.x - static_cast<int>(std::lround(panel_width() / size.x * pixels.x));
  if (std::exchange(choices_.reframe, false)) rig_.reframe();
  const bool gliding = rig_.update(input, report_.run, static_cast<double>(width) / pixels.y, size.y);
  if (const auto& camera = rig_.camera()) {
    requested_ = {*camera, width, pixels.y,
                  choices_.colour_by_worker ? Colouring::worker : Colouring::component};
    const std::uint64_t revision = frames_.request(requested_);
    if (revision > shown_revision_) unanswered_.try_emplace(revision);
  }
  return gliding;
}

void Viewer::update_picture() {
  const std::optional<Ticket> ticket = take_layers(frames_, compositor_);
  if (ticket) {
    report_.view = ticket->view;
    report_.picture_step = ticket->stamp.step;
    shown_revision_ = ticket->stamp.revision;
    ++report_.pictures;
  }
  if (std::exchange(developed_stops_, choices_.stops) != choices_.stops || ticket)
    compositor_.develop(choices_.stops);
}

void Viewer::draw_panels(LiveRun& run) {
  ui_.begin_frame();
  if (choices_.panels_shown) {
    ImGui::SetNextWindowPos({0, 0});
    ImGui::SetNextWindowSize({panel_width(), ImGui::GetIO().DisplaySize.y});
    ImGui::Begin("panels", nullptr,
                 ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
    const PanelContext context{ui_, run, report_.run, choices_};
    run_panel_.draw(context, report_);
    context.action_button("screenshot");
    if (!screenshots_.failure().empty()) {
      warning_text(screenshots_.failure());
    } else if (!report_.screenshot.empty()) {
      faint_text("Saved " + report_.screenshot);
    }
    gpu_panel_.draw(context, [&] { bench_panel_.draw(context); });
    draw_help_panel(ui_);
    ImGui::End();
  }
  report_.controls = ui_.controls();
}

void Viewer::present() {
  const glm::ivec2 pixels = window_.framebuffer_size();
  const Surface& picture = compositor_.picture();
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  glClearColor(0, 0, 0, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  if (picture.width > 0) {
    // Until the workers have drawn at a new size, the old picture is centred in the new room.
    const int left = pixels.x - (requested_.width + picture.width) / 2;
    const int bottom = (pixels.y - picture.height) / 2;
    glBindFramebuffer(GL_READ_FRAMEBUFFER, picture.framebuffer.get());
    glBlitFramebuffer(0, 0, picture.width, picture.height, left, bottom, left + picture.width,
                      bottom + picture.height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  }
  ui_.end_frame();
  glfwSwapBuffers(window_.handle());
  ++report_.redraws;

  const auto answered = unanswered_.upper_bound(shown_revision_);
  if (answered != unanswered_.begin()) report_.camera_seconds = unanswered_.begin()->second.seconds();
  unanswered_.erase(unanswered_.begin(), answered);
}

void Viewer::take_screenshot() {
  choices_.screenshot = false;
  const LiveStatus& status = report_.run;

  const std::string details = fmt::format("{}\nPolyglow {} · {} · step {} · {} · timed while drawing{}",
                                          devices_in_use(status, settings_.devices), POLYGLOW_VERSION,
                                          report_.name, grouped(report_.picture_step), method(status),
                                          run_panel_.limited() ? ", speed limited" : "");
  screenshots_.save(captioned(compositor_.picture(), ui_, headline(status), details));
}

Image Viewer::final_picture(Simulation& simulation) {
  const View view = report_.pictures > 0 ? report_.view : automatic_view(simulation, 1920, 1080);
  return {view.width, view.height, read_pixels(render_still(simulation, frames_, compositor_, view))};
}

}  // namespace polyglow
