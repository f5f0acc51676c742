#include "app/ui/window/viewer.hpp"

#include <GLFW/glfw3.h>

#include <utility>

#include "app/engine/workers/placement/memory_budget.hpp"
#include "app/io/user/trust.hpp"
#include "app/ui/widgets/trust_question.hpp"
#include "app/ui/window/device_memory.hpp"

namespace polyglow {
namespace {

/// ImGui needs this many more frames to show the outcome of an event.
constexpr int settling_frames = 3;
/// After the camera's last move, before a draft gives way to the whole picture.
constexpr double resting_seconds = 0.2;
constexpr std::size_t most_recent_files = 6;

}  // namespace

Viewer::Viewer(ViewerSettings settings)
    : settings_(std::move(settings)),
      preferences_(settings_.remembered != nullptr ? settings_.remembered->settings() : Settings()),
      window_("Polyglow", settings_.width, settings_.height, settings_.api,
              {preferences_.window_width, preferences_.window_height}),
      ui_(window_),
      frame_capture_(pane_, tasks_),
      panels_(settings_.devices, settings_.screenshot_folder) {
  choices_.legend = preferences_.legend;
}

void Viewer::close() {
  closing_ = true;
  wake();
}

void Viewer::hide() {
  opening_wanted_ = false;
  glfwHideWindow(window_.handle());
}

void Viewer::tell_of_incident(std::string words) {
  const std::scoped_lock lock(telling_);
  incidents_.push_back(std::move(words));
  wake();
}

bool Viewer::tell_of_progress(double part) {
  opening_progress_ = part;
  return opening_wanted_;
}

void Viewer::begin(Showing showing) {
  const ViewSettings view_settings = std::exchange(starting_scene_, false)
                                         ? with_edits(showing.view_settings, showing_.view_settings,
                                                      this->view_settings(), showing.name == showing_.name)
                                         : showing.view_settings;
  showing_ = std::move(showing);
  unsaved_ = {};
  glfwSetWindowTitle(window_.handle(), (showing_.name + " - Polyglow").c_str());
  const ViewerReport last = std::exchange(report_, {});
  report_.screenshot = last.screenshot;
  report_.redraws = last.redraws;
  report_.input_redraw = last.input_redraw;
  report_.name = showing_.name;
  report_.notes = showing_.notes;
  report_.snapshots = showing_.series.size();
  rig_ = CameraRig(view_settings);
  panels_.begin(showing_);
  pane_.forget();
  choices_.stops = static_cast<float>(view_settings.exposure);
  choices_.colour_by_worker = view_settings.colour_by_worker;
  choices_.colouring = view_settings.colouring;
  choices_.look = view_settings.look;
  choices_.path = view_settings.path;
  choices_.following = false;
  recentring_.reset();
  unanswered_.clear();
}

ViewSettings Viewer::view_settings() const {
  ViewSettings view_settings = showing_.view_settings;
  rig_.save(view_settings);
  view_settings.exposure = choices_.stops;
  view_settings.colour_by_worker = choices_.colour_by_worker;
  view_settings.colouring = choices_.colouring;
  view_settings.look = choices_.look;
  view_settings.path = choices_.path;
  return view_settings;
}

std::optional<OpenRequest> Viewer::take_request() {
  if (to_open_) starting_scene_ = to_open_->scene.has_value();
  return std::exchange(to_open_, std::nullopt);
}

std::optional<std::string> Viewer::take_dropped() {
  const auto request = take_request();
  return request ? std::optional(request->paths.front()) : std::nullopt;
}

void Viewer::tell_of_opening(std::string name, std::string failure) {
  opening_progress_ = -1;
  opening_wanted_ = true;
  report_.opening = std::move(name);
  report_.opening_failure = std::move(failure);
  wake();
}

void Viewer::add_recent(const std::filesystem::path& path) {
  std::error_code unknown;
  const std::string name = std::filesystem::canonical(path, unknown).string();
  if (unknown) return;
  std::vector<std::string>& recent = preferences_.recent;
  std::erase(recent, name);
  recent.insert(recent.begin(), name);
  recent.resize(std::min(recent.size(), most_recent_files));
}

void Viewer::show(LiveRun& run, const std::function<bool(const ViewerReport&)>& on_redraw) {
  if (showing_.steps_per_second) run.limit_rate(*showing_.steps_per_second);
  int unsettled = settling_frames;
  while (!closing_ && glfwWindowShouldClose(window_.handle()) == GLFW_FALSE) {
    const Stopwatch stopwatch;
    const bool moving = redraw(run);
    if (choices_.quit || report_.run.failed || on_redraw(report_)) break;
    // Not every display holds a swap back to its refresh.
    const double pace = frame_capture_.recording() ? 0.25 : 0.95;
    std::this_thread::sleep_for(
        std::chrono::duration<double>(pace * window_.refresh_seconds() - stopwatch.seconds()));
    if (window_.take_activity() || Interface::behind()) {
      unsettled = settling_frames;
      report_.input_redraw = report_.redraws;
    }
    if (moving || unsettled > 0) {
      unsettled = std::max(unsettled - 1, 0);
      glfwPollEvents();
    } else if (frame_capture_.busy() || tasks_.pending() || !report_.opening.empty() || !pane_.ticket() ||
               ui_.expectant()) {
      // These want a look now and then, but not the processor.
      glfwWaitEventsTimeout(0.05);
    } else {
      glfwWaitEvents();
    }
  }
  frame_capture_.stop();
  hear_news(run);
  unsaved_.keep_all(context_for(run), view_settings(), tasks_);
  pane_.frames().request({});
  if (settings_.width == 0 && !window_.full_screen() && window_.size().y > 0) {
    preferences_.window_width = window_.size().x;
    preferences_.window_height = window_.size().y;
  }
  remember();
}

bool Viewer::ask_trust(const std::string& input, const std::string& code,
                       const std::function<void(const ViewerReport&)>& on_redraw) {
  report_.asking = visible_text(code);
  std::optional<bool> answer;
  while (!answer && !closing_ && glfwWindowShouldClose(window_.handle()) == GLFW_FALSE) {
    glfwWaitEventsTimeout(0.05);
    const Input events = window_.take_input({});
    ui_.set_text_scale(preferences_.text_scale);
    ui_.begin_frame();
    answer = draw_trust_question(ui_, input, report_.asking, {{0, 0}, window_.size()});
    if (std::ranges::count(events.keys, GLFW_KEY_ESCAPE) > 0) answer = false;
    report_.controls = ui_.controls();
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glClearColor(0, 0, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    ui_.end_frame();
    glfwSwapBuffers(window_.handle());
    ++report_.redraws;
    if (window_.take_activity() || Interface::behind()) report_.input_redraw = report_.redraws;
    on_redraw(report_);
  }
  report_.asking.clear();
  report_.input_redraw = report_.redraws;
  wake();
  return answer.value_or(false);
}

ViewContext Viewer::context_for(LiveRun& run) {
  return {{ui_, run, report_.run, choices_},
          showing_,
          pane_.ticket(),
          preferences_,
          rig_,
          frame_capture_,
          to_open_};
}

void Viewer::hear_news(LiveRun& run) {
  const LiveStatus last = std::exchange(report_.run, run.status());
  unsaved_.watch(report_.run);
  if (report_.run.trouble.empty() && !last.trouble.empty() && tasks_.trouble() == last.trouble)
    tasks_.dismiss();
  if (report_.run.overflow != last.overflow) choices_.panels_shown = true;
  if (report_.run.troubles != last.troubles && !report_.run.trouble.empty())
    tasks_.complain(report_.run.trouble);
  {
    const std::scoped_lock lock(telling_);
    for (std::string& words : std::exchange(incidents_, {})) {
      report_.incidents.push_back(std::move(words));
      choices_.panels_shown = true;
    }
  }
  report_.benchmark = panels_.bench.poll(run);
  report_.opening_progress = opening_progress_;
  tasks_.poll();
  heed_pointing();
}

bool Viewer::redraw(LiveRun& run) {
  const Stopwatch stopwatch;
  hear_news(run);
  const ViewContext context = context_for(run);
  const Input input = window_.take_input(ui_.covered());
  ui_.note_keys(input.keys);
  obey(context, input);
  report_.minimised = window_.framebuffer_size().y == 0;

  // The workers get the view first, so that they draw while this thread composites.
  const bool gliding = update_view(context, input);
  const bool fresh = update_picture();
  if (!report_.minimised) present(context);
  if (fresh && !frame_capture_.busy() && !since_camera_moved_) pane_.note_compositing(stopwatch.seconds());
  if (choices_.screenshot && pane_.ticket() && report_.redraws > 0) take_screenshot();
  const bool saving = panels_.screenshots.poll();
  if (std::exchange(report_.screenshot, panels_.screenshots.last_saved()) != panels_.screenshots.last_saved())
    tasks_.tell("Saved " + report_.screenshot);
  if (std::string failure = panels_.screenshots.take_failure(); !failure.empty())
    tasks_.complain(std::move(failure));
  remember();

  const bool retold = report_.news != tasks_.news() || report_.trouble != tasks_.trouble();
  report_.news = tasks_.news();
  report_.trouble = tasks_.trouble();
  report_.frames_recorded = frame_capture_.frames_done();
  report_.recording = frame_capture_.recording();
  report_.keyframes = choices_.path.size();
  report_.full_screen = window_.full_screen();
  // The messages may have changed after they were drawn.
  return ui_.take_shifted() || retold || gliding || saving || !choices_.wishes.empty() ||
         (fresh && frame_capture_.busy());
}

void Viewer::remember() {
  preferences_.legend = choices_.legend;
  if (choices_.applied_devices == report_.run.plan.devices)
    preferences_.devices = remember_devices(*std::exchange(choices_.applied_devices, {}), settings_.devices);
  if (settings_.remembered == nullptr) return;
  settings_.remembered->save(preferences_);
  if (std::string trouble = settings_.remembered->take_trouble(); !trouble.empty())
    tasks_.complain(std::move(trouble));
}

View Viewer::view_of(glm::ivec2 size) const {
  return {.camera = rig_.camera().value(),
          .width = size.x,
          .height = size.y,
          .colouring = choices_.chosen_colouring(),
          .look = choices_.look,
          .follows = choices_.following};
}

/// A range is fitted once, when it is first needed, so that colours keep their meaning.
void Viewer::fit_colour_range() {
  const Colouring colouring = choices_.chosen_colouring();
  const auto& ticket = pane_.ticket();
  if (choices_.look.range) return;
  if (is_mean(colouring) && report_.run.sample) {
    choices_.look.range = fit_range(*report_.run.sample, colouring, choices_.look);
  } else if (colouring == Colouring::projected_density && ticket && ticket->view.colouring == colouring) {
    choices_.look.range = fit_range(read_density(pane_.compositor(), *ticket));
    wake();
  }
}

bool Viewer::update_view(const ViewContext& context, const Input& input) {
  const glm::dvec2 window = glm::max(window_.size(), 1);
  const glm::dvec2 room = Panels::picture_room(context, window).size;
  const auto move_camera = [&](const Input& by, glm::dvec2 size, std::optional<double> seconds) {
    return rig_.update(by, report_.run, size.x / size.y, room.y, seconds);
  };
  fit_colour_range();
  if (frame_capture_.busy() && rig_.camera()) {
    if (input.moves_camera()) move_camera(input, room, 0);
    frame_capture_.order(context.run, report_.run, [&](glm::ivec2 size, double seconds) {
      // A worker that ran out of memory would end the run.
      if (seconds == 0) check_picture_memory(size.x, size.y, report_.run.workers, settings_.devices);
      if (seconds > 0) move_camera({}, size, seconds);
      return view_of(size);
    });
    return false;
  }
  if (report_.minimised) {
    pane_.frames().request({});
    return false;
  }
  const bool previewing = panels_.record.preview(choices_.path, rig_);
  const bool gliding = move_camera(input, room, {});
  if (input.moves_camera() || previewing || rig_.turning()) since_camera_moved_.emplace();
  if (since_camera_moved_ && since_camera_moved_->seconds() > resting_seconds) since_camera_moved_.reset();
  if (!rig_.camera()) return false;
  picture_size_ = glm::max(glm::round(room / window * glm::dvec2(window_.framebuffer_size())), 1.0);
  const View view = view_of(picture_size_);
  const std::uint64_t revision =
      pane_.frames().request(since_camera_moved_ && preferences_.drafts ? pane_.draft_of(view) : view);
  if (revision > shown_revision_) unanswered_.try_emplace(revision);
  return gliding || since_camera_moved_;
}

bool Viewer::update_picture() {
  if (!pane_.update(choices_.stops)) return false;
  const FrameRequest& ticket = *pane_.ticket();
  fit_colour_range();
  report_.view = ticket.view;
  report_.picture_step = ticket.stamp.step;
  report_.picture_time = ticket.moment->time;
  report_.picked = ticket.moment->watched;
  shown_revision_ = ticket.stamp.revision;
  ++report_.pictures;
  if (choices_.following && ticket.view.follows && report_.picked) rig_.hold_on(ticket.view.camera.target);
  frame_capture_.receive();
  return true;
}

void Viewer::draw_panels(const ViewContext& context, glm::dvec2 window) {
  const auto [saving, cancelled] =
      panels_.draw(context, report_, tasks_, pane_.fitted(Panels::picture_room(context, window)));
  if (saving) save(context, *saving);
  if (cancelled) opening_wanted_ = false;
}

/// Draws the picture and the panels' last frame into the bound framebuffer.
void Viewer::paint(const ViewContext& context, glm::dvec2 window, glm::ivec2 pixels) {
  const Area room = Panels::picture_room(context, window);
  const glm::dvec2 scale = glm::dvec2(pixels) / window;
  glClearColor(0, 0, 0, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  pane_.blit({glm::dvec2(room.corner.x, window.y - room.size.y) * scale, room.size * scale});
  ui_.end_frame();
}

void Viewer::present(const ViewContext& context) {
  ui_.set_text_scale(preferences_.text_scale);
  ui_.begin_frame();
  draw_panels(context, window_.size());
  report_.controls = ui_.controls();
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  paint(context, window_.size(), window_.framebuffer_size());
  glfwSwapBuffers(window_.handle());
  ++report_.redraws;

  const auto answered = unanswered_.upper_bound(shown_revision_);
  if (answered != unanswered_.begin()) report_.camera_seconds = unanswered_.begin()->second.seconds();
  unanswered_.erase(unanswered_.begin(), answered);
}

Image Viewer::final_picture(Simulation& simulation) {
  const View view =
      picture_size_.y > 0 && rig_.camera() ? view_of(picture_size_) : automatic_view(simulation, 1920, 1080);
  develop(pane_.compositor(), gather_light(simulation, pane_.frames(), pane_.compositor(), view),
          choices_.stops);
  return {view.width, view.height, read_pixels(pane_.compositor().picture())};
}

}  // namespace polyglow
