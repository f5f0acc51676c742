#include "app/io/formats/units/parameter_file.hpp"

#include <fmt/format.h>

#include "app/io/text/fields.hpp"
#include "app/io/text/text_lines.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_parameter_lines = 10000;

}  // namespace

ParameterFile::ParameterFile(fs::path path) : path_(std::move(path)) {
  try {
    TextLines lines(path_);
    for (auto next = lines.next(); next && lines.number() < most_parameter_lines; next = lines.next()) {
      std::string_view line =
          next->substr(next->starts_with(polyglow_line_prefix) ? polyglow_line_prefix.size() : 0);
      line = trimmed(line.substr(0, line.find_first_of("#%")), " \t");
      if (const std::size_t end = line.find_first_of(" \t=:"); end != std::string_view::npos)
        values_.emplace(line.substr(0, end), trimmed(line.substr(end), " \t=:;\"'"));
    }
  } catch (const InputError&) {
    values_.clear();
  }
}

std::string ParameterFile::text(const std::string& name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? "" : found->second;
}

std::optional<double> ParameterFile::number(const std::string& name) const {
  const std::string value = text(name);
  if (value == "True" || value == "False") return value == "True" ? 1 : 0;
  return parse_number(value);
}

bool ParameterFile::names(const std::string& key, const fs::path& snapshot) const {
  return is_named_after(snapshot, fs::path(text(key)).filename().string());
}

bool is_named_after(const fs::path& snapshot, const std::string& name) {
  const std::string own = snapshot.filename().string() + '.';
  return !name.empty() && own.starts_with(name) && own.size() > name.size() &&
         std::string_view("._-").find(own[name.size()]) != std::string_view::npos;
}

void note_parameter_file(const ParameterFile& file, Loaded& loaded) {
  loaded.files.push_back(file.path());
  loaded.note(fmt::format("its units and parameters are those in '{}'", file.path().string()));
}

std::optional<ParameterFile> used_values(const fs::path& snapshot) {
  fs::path folder = snapshot.parent_path();
  if (fs::absolute(snapshot).parent_path().filename().string().starts_with("snapdir_")) folder /= "..";
  ParameterFile file(folder / "parameters-usedvalues");
  if (!file.names("SnapshotFileBase", snapshot) && !file.names("InitCondFile", snapshot)) return std::nullopt;
  return file;
}

}  // namespace polyglow
