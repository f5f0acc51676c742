#pragma once

#include <gmock/gmock.h>

#include <iterator>

#include "tests/support/messages.hpp"

namespace polyglow {

/// A fixture that runs commands in an empty folder, as a user who has no configuration yet.
class WorkFolder : public testing::Test {
 protected:
  using Files = std::map<std::string, std::string>;

  /// Returns the command that runs the program in the folder. `line` is split at spaces, with no quoting.
  [[nodiscard]] Arguments command(const std::string& line, const Arguments& before = {}) const {
    std::istringstream words(line);
    return Arguments{"env", "-C", folder / ".", "XDG_CONFIG_HOME=" + home / "config"} + before +
           Arguments{built("polyglow")} + Arguments(std::istream_iterator<std::string>(words), {});
  }

  [[nodiscard]] Exit attempt(const std::string& line, const Environment& environment = {}) const {
    return Process(command(line), environment).wait();
  }

  /// Runs the program, and throws if it fails.
  void run(const std::string& line, const Environment& environment = {}) const {
    if (const Exit exit = attempt(line, environment); exit.status != 0)
      throw std::runtime_error(line + "\n" + exit.err);
  }

  /// Expects the program to exit with status 2 and a message that contains `words`, and to change no file.
  void expect_refusal(const std::string& line, const std::string& words,
                      const Environment& environment = {}) const {
    SCOPED_TRACE(line);
    const Files before = files();
    expect_one_message(attempt(line, environment), 2, words);
    EXPECT_TRUE(files() == before);
  }

  /// Returns the contents of the files whose names begin with `start`, keyed by the remainder of the name.
  /// Hidden files are left out.
  [[nodiscard]] Files files(const std::string& start = "") const {
    Files found;
    for (const auto& entry : std::filesystem::directory_iterator(folder / ".")) {
      const std::string name = entry.path().filename();
      if (entry.is_regular_file() && name.starts_with(start) && !name.starts_with('.'))
        found[name.substr(start.size())] = contents(entry);
    }
    return found;
  }

  [[nodiscard]] std::vector<std::string> names(const std::string& start) const {
    std::vector<std::string> found;
    for (const auto& [name, bytes] : files(start)) found.push_back(start + name);
    return found;
  }

  Scratch folder;
  Scratch home;
};

}  // namespace polyglow
