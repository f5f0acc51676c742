// Reads the text files of names and values that codes write beside binary snapshots.
#pragma once

#include "app/io/formats/units/gadget_parameters.hpp"

namespace polyglow {

inline constexpr std::string_view polyglow_line_prefix = "#polyglow ";

/// A line has a name, then spaces, "=" or ":", then a value. Comments start with # or %, but a line that
/// starts with "#polyglow" is one of Polyglow's own, which other programs pass over.
class ParameterFile {
 public:
  /// A file that is missing or is not text gives no values.
  explicit ParameterFile(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool empty() const { return values_.empty(); }
  /// Returns a value without its quotes, or an empty string if there is none.
  [[nodiscard]] std::string text(const std::string& name) const;
  /// "True" and "False" count as 1 and 0.
  [[nodiscard]] std::optional<double> number(const std::string& name) const;
  /// Returns whether the value of `key` is a file name that the snapshot is named after.
  [[nodiscard]] bool names(const std::string& key, const std::filesystem::path& snapshot) const;

 private:
  std::filesystem::path path_;
  std::map<std::string, std::string> values_;
};

/// "run.00010" is named after "run", and "run2.00010" is not.
bool is_named_after(const std::filesystem::path& snapshot, const std::string& name);

/// Adds the file to those that were read, with a note for the user.
void note_parameter_file(const ParameterFile& file, Loaded& loaded);

/// Returns the parameters that GADGET or AREPO saved in its output folder, if they name this snapshot.
std::optional<ParameterFile> used_values(const std::filesystem::path& snapshot);

}  // namespace polyglow
