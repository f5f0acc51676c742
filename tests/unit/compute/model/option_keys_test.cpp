// Checks the program's own sources for the rules of compute/model/option_name.hpp.
#include <gmock/gmock.h>

#include <filesystem>
#include <sstream>

#include "compute/model/option_name.hpp"
#include "tests/support/process.hpp"

namespace polyglow {
namespace {

/// Returns the text of each C++ file in these folders of the source tree, by its path.
std::map<std::string, std::string> sources_in(std::initializer_list<const char*> folders) {
  const std::filesystem::path root = std::filesystem::path(POLYGLOW_EXAMPLES).parent_path();
  std::map<std::string, std::string> sources;
  for (const char* folder : folders) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(root / folder)) {
      if (entry.path().extension() == ".cpp" || entry.path().extension() == ".hpp")
        sources[entry.path()] = contents(entry.path());
    }
  }
  return sources;
}

/// Whether any command offers the option. The man page lists them all.
bool is_documented_flag(const std::string& flag) {
  static const std::string manual = [] {
    std::string text = run_polyglow({"--manual"}).out;
    std::erase(text, '\\');
    return text;
  }();
  return manual.find("fB&" + flag + "fR") != std::string::npos;
}

TEST(OptionKeys, AllNameOptionsThatExist) {
  std::size_t checked = 0;
  for (const auto& [path, text] : sources_in({"app", "compute"})) {
    for (const std::string call : {"option_name(\"", "switch_on(\""}) {
      for (std::size_t at = 0; (at = text.find(call, at)) != std::string::npos; ++checked) {
        at += call.size();
        const std::string key = text.substr(at, text.find('"', at) - at);
        EXPECT_TRUE(is_documented_flag(spell_as_flags(option_name(key)))) << path << ": " << key;
      }
    }
  }
  EXPECT_GT(checked, 20);
}

TEST(OptionKeys, NoSourceBelowTheFrontEndsSpellsAFlag) {
  for (const auto& [path, text] :
       sources_in({"app/engine", "app/io", "app/setup", "app/library", "compute"})) {
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      line = line.substr(0, line.find("//"));
      for (std::size_t at = line.find('"'); (at = line.find("--", at)) != std::string::npos; at += 2) {
        const std::size_t end = line.find_first_not_of("abcdefghijklmnopqrstuvwxyzG-", at);
        EXPECT_FALSE(is_documented_flag(line.substr(at, end - at))) << path << ": " << line;
      }
    }
  }
}

}  // namespace
}  // namespace polyglow
