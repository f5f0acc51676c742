#pragma once

#include <gtest/gtest.h>

#include <glm/vec2.hpp>

#include "tests/support/json.hpp"
#include "tests/support/pictures.hpp"

namespace polyglow {

/// Runs the real window, and drives it with real clicks and keys. Its status file says where the controls
/// are.
class DrivenWindow : public testing::Test {
 protected:
  static Arguments scene() { return {"collision", "--count", "3000"}; }

  /// Starts the window on the usual scene, and waits for its first picture.
  void open(const Arguments& arguments, const Environment& environment = {}) {
    launch(scene() + arguments, environment);
  }

  /// Starts the window, and waits for its first picture.
  void launch(const Arguments& arguments, const Environment& environment = {}) {
    start(arguments, environment);
    await([](const Json& now) { return now["pictures"] > 0; });
    xdotool({"mousemove", "600", "400"});
  }

  /// Starts the window, and does not wait for a picture.
  void start(const Arguments& arguments, Environment environment = {}) {
    program_.reset();
    std::filesystem::remove(scratch / "status.json");
    environment["XDG_CONFIG_HOME"] = scratch / "config";
    environment["XDG_STATE_HOME"] = scratch / "state";
    program_.emplace(Arguments{built("polyglow")} + arguments +
                         Arguments{"--size", window_size, "--status-file", scratch / "status.json",
                                   "--screenshot-dir", scratch / screenshot_folder},
                     server_.with(environment));
  }

  /// Waits for a status that meets the condition, and returns it.
  Json await(const std::function<bool(const Json&)>& condition) {
    Json now;
    if (!eventually([&] {
          now = Json::parse(contents(scratch / "status.json"), nullptr, false);
          return !now.is_discarded() && condition(now);
        })) {
      throw std::runtime_error("the window never got there: " + now.dump() + program_->err());
    }
    return now;
  }

  Json status() {
    return await([](const Json& /*now*/) { return true; });
  }

  void xdotool(const Arguments& arguments) {
    ASSERT_EQ(Process(Arguments{"xdotool"} + arguments, server_.with()).wait().status, 0);
  }

  /// Sends input with xdotool, and waits until the window has drawn enough frames to show its effect.
  void act(const Arguments& arguments) {
    const int before = status()["redraws"];
    xdotool(arguments);
    await([&](const Json& now) {
      return now["input_redraw"] > before && now["redraws"] >= now["input_redraw"].get<int>() + 3;
    });
  }

  /// Moves the mouse to a control, and follows it until it stays put. A scroll bar appears a frame after its
  /// cause, and may wrap text again.
  void point_at(const std::string& control, int rightwards = 0) {
    const auto find = [&] {
      return await([&](const Json& now) { return now["controls"].contains(control); })["controls"][control];
    };
    ASSERT_TRUE(eventually([&] {
      const Json place = find();
      act({"mousemove", std::to_string(place[0].get<int>() + rightwards),
           std::to_string(place[1].get<int>() + nudge_++ % 3)});
      return find() == place;
    })) << control
        << " keeps moving";
  }

  void click(const std::string& control, int rightwards = 0) {
    point_at(control, rightwards);
    act({"mousedown", "1"});
    act({"mouseup", "1"});
  }

  void choose(const std::string& list, const std::string& item) {
    click(list);
    click(list + " " + item);
  }

  void choose_from_menu(const std::string& menu, const std::string& item) {
    click("menu " + menu);
    click(item);
  }

  /// Turns the mouse wheel where the mouse is, until the control is in view, and then a little further.
  void scroll_to(const std::string& control) {
    ASSERT_TRUE(eventually([&] {
      const bool visible = status()["controls"].contains(control);
      act({"click", "5"});
      return visible;
    }));
  }

  std::string clipboard() {
    return Process({"xclip", "-out", "-selection", "clipboard"}, server_.with()).wait().out;
  }

  /// Types into the field that has the caret, in place of what is selected, and presses Enter.
  void type(const std::string& text) {
    act({"type", "--delay", "0", "--", text});
    act({"key", "Return"});
  }

  void fill(const std::string& field, const std::string& text) {
    click(field);
    type(text);
  }

  /// Waits until the status has that text under that key, and returns it.
  Json await_text(const std::string& key, const std::string& text) {
    return await(
        [&](const Json& now) { return now[key].get<std::string>().find(text) != std::string::npos; });
  }

  /// Full screen and minimising need a window manager.
  void start_window_manager() {
    manager_.emplace(Arguments{"openbox", "--sm-disable", "--startup", "echo ready"},
                     server_.with({{"XDG_CONFIG_HOME", scratch / "config"}}));
    ASSERT_TRUE(eventually([&] { return !manager_->out().empty(); }));
  }

  void drag(const std::string& button) {
    xdotool({"mousemove", "600", "400", "mousedown", button, "mousemove", "660", "420", "mouseup", button});
  }

  void save(const std::string& kind, const std::string& name) {
    choose_from_menu("file", "save");
    click("save " + kind);
    type(scratch / name);
    await_text("news", "Saved " + scratch / name);
  }

  [[nodiscard]] glm::ivec2 place_of(const std::string& control) {
    const Json place =
        await([&](const Json& now) { return now["controls"].contains(control); })["controls"][control];
    return {place[0].get<int>(), place[1].get<int>()};
  }

  /// Drags with the left button, and lets the window see each part of that.
  void drag_by(glm::ivec2 start, glm::ivec2 offset) {
    const auto move_to = [](glm::ivec2 place) {
      return Arguments{"mousemove", std::to_string(place.x), std::to_string(place.y)};
    };
    act(move_to(start + 1) + move_to(start));
    act({"mousedown", "1"});
    act(move_to(start + offset));
    act({"mouseup", "1"});
  }

  void drop(const std::string& path) {
    const Exit search = Process({"xdotool", "search", "--name", "Polyglow"}, server_.with()).wait();
    ASSERT_EQ(Process({"timeout", "60", built("drop_file"), search.out, path}, server_.with()).wait().status,
              0);
  }

  void click_quit() {
    click("menu file");
    point_at("quit");
    act({"mousedown", "1"});
    xdotool({"mouseup", "1"});
  }

  [[nodiscard]] std::string messages() const { return program_->err(); }

  Exit ending() { return program_->wait(); }

  Json result() {
    const Exit exit = program_->wait();
    EXPECT_EQ(exit.status, 0) << exit.err;
    return Json::parse(exit.out);
  }

  Scratch scratch;
  std::string window_size = "900x900";
  std::string screenshot_folder = "shots";

 private:
  XServer server_;
  std::optional<Process> manager_;
  std::optional<Process> program_;
  int nudge_ = 0;
};

}  // namespace polyglow
