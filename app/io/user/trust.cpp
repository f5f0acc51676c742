#include "app/io/user/trust.hpp"

#include <fstream>
#include <sstream>

#include "app/io/files/output_file.hpp"
#include "app/io/scene/scene_file.hpp"
#include "compute/model/option_name.hpp"
#include "compute/model/run/digest.hpp"
#include "platform/system.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

/// Returns the file that records this text as trusted. The path is empty if the user has no folder for
/// configuration.
fs::path trust_entry(const std::string& text, const char* ending) {
  return config_folder().empty() ? "" : config_folder() / "polyglow/trusted" / (digest_text(text) + ending);
}

bool file_holds(const fs::path& path, const std::string& text) {
  if (std::error_code absent; fs::file_size(path, absent) != text.size()) return false;
  std::ostringstream held;
  held << std::ifstream(path, std::ios::binary).rdbuf();
  return held.str() == text;
}

void add_trust_entry(const std::string& text, const char* ending) {
  const fs::path path = trust_entry(text, ending);
  if (path.empty()) throw std::runtime_error("there is no home folder");
  if (file_holds(path, text)) return;
  fs::create_directories(path.parent_path());
  write_together({&path, 1}, [&](OutputFile& file, std::size_t) { file.write(text); });
}

bool is_built_in_code(const std::string& code) {
  return std::ranges::any_of(built_in_scenes, [&](std::string_view name) {
    const std::optional<UserForce> force =
        built_in_scene(name).value().scene.preferences.external_forces.force;
    return force && force->code == code;
  });
}

std::string full_name(const UserForce& force) {
  return fs::absolute(force.file).lexically_normal().string();
}

}  // namespace

bool is_trusted_code(const std::string& code) {
  return file_holds(trust_entry(code, ".cl"), code) || is_built_in_code(code);
}

bool may_watch_file(const UserForce& force) {
  return file_holds(force.file, force.code) ||
         file_holds(trust_entry(full_name(force), ".path"), full_name(force));
}

std::string remember_trusted(const UserForce& force) {
  try {
    if (!is_built_in_code(force.code)) add_trust_entry(force.code, ".cl");
    if (!force.file.empty()) add_trust_entry(full_name(force), ".path");
    return {};
  } catch (const std::runtime_error& error) {
    return fmt::format("the force is not remembered as trusted ({}), so this run's files will need {}",
                       error.what(), option_name("trust"));
  }
}

std::string visible_text(std::string_view text) {
  std::string shown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    // To a compiler, a carriage return ends a line, and so a comment.
    if (c == '\r' && text.substr(i + 1).starts_with('\n')) continue;
    shown += c == '\r' ? '\n' : c == '\n' || c == '\t' || (c >= ' ' && c <= '~') ? c : '?';
  }
  return shown;
}

}  // namespace polyglow
