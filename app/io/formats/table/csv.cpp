#include "app/io/formats/table/csv.hpp"

#include <fmt/format.h>

#include "app/io/files/shared_output.hpp"
#include "app/io/formats/columns/table_metadata.hpp"
#include "app/io/formats/field_storage.hpp"
#include "app/io/text/fields.hpp"

namespace polyglow {
namespace {

void add(std::string& row, double value) {
  std::array<char, 32> digits{','};
  row.append(digits.data(), fmt::format_to(&digits[1], "{}", value));
}

void add(std::string& row, glm::dvec3 vector) {
  for (const double value : {vector.x, vector.y, vector.z}) add(row, value);
}

/// Adds a cell of text, in quotes if it could be taken for several cells or for a comment.
void add_text(std::string& row, std::string_view text, char separator) {
  row += separator;
  if (text.find_first_of("\",;#\t\r\n ") == std::string_view::npos) {
    row += text;
    return;
  }
  row += '"';
  for (const char letter : text) row.append(letter == '"' ? 2 : 1, letter);
  row += '"';
}

void add_cells(std::string& text, const OtherField& field, std::size_t row, char separator) {
  if (!field.texts.empty()) return add_text(text, field.texts[row], separator);
  for (std::size_t place = row * field.width; place < (row + 1) * field.width; ++place)
    text += separator + (field.integers.empty() ? fmt::format("{}", field.reals[place])
                                                : std::to_string(field.integers[place]));
}

/// Each row starts with the particle's id, and ends with the other fields.
void write_rows(const std::filesystem::path& path, const Snapshot& snapshot, std::string header,
                char separator, const std::function<void(std::string& text, std::size_t row)>& add_rest,
                const WriteOptions& options = {}) {
  std::ranges::replace(header, ',', separator);
  for (const auto& [name, field] : options.other_fields()) {
    for (const std::string& column : column_names_of(name, field)) add_text(header, column, separator);
  }
  const auto add_line = [&](std::string& text, std::size_t row) {
    const std::ptrdiff_t start = std::ssize(text);
    text += id_text(snapshot.particles[row].id, snapshot.unsigned_ids);
    add_rest(text, row);
    if (separator != ',') std::replace(text.begin() + start, text.end(), ',', separator);
    for (const auto& [name, field] : options.other_fields()) add_cells(text, field, row, separator);
    text += '\n';
  };
  write_sections(
      snapshot.ranks(), path,
      {root_section(snapshot.ranks(), header + '\n'), text_section(snapshot.particles.size(), add_line)});
}

}  // namespace

void write_csv(const std::filesystem::path& path, const Snapshot& snapshot, char separator,
               const WriteOptions& options) {
  const Particles& particles = snapshot.particles;
  const bool labelled = snapshot.ranks().any(has_components(particles));
  std::string header = fmt::format("id,mass,x,y,z,vx,vy,vz{}{}{}{}", labelled ? ",type,group" : "",
                                   snapshot.softenings.empty() ? "" : ",softening",
                                   snapshot.accelerations.empty() ? "" : ",ax,ay,az",
                                   snapshot.potentials.empty() ? "" : ",potential");
  std::string metadata;
  for (const auto& [name, value] : metadata_columns(snapshot)) {
    header.append(",").append(name);
    add(metadata, value);
  }
  write_rows(
      path, snapshot, header, separator,
      [&](std::string& row, std::size_t i) {
        add(row, particles[i].mass);
        add(row, particles[i].position);
        add(row, particles[i].velocity);
        if (labelled) {
          add(row, static_cast<int>(particles[i].component.type));
          add(row, particles[i].component.group);
        }
        if (!snapshot.softenings.empty()) add(row, snapshot.softenings[i]);
        if (!snapshot.accelerations.empty()) add(row, snapshot.accelerations[i]);
        if (!snapshot.potentials.empty()) add(row, snapshot.potentials[i]);
        row += metadata;
      },
      options);
}

void write_forces_csv(const std::filesystem::path& path, const Snapshot& snapshot) {
  write_rows(path, snapshot, "id,ax,ay,az,potential", ',', [&](std::string& row, std::size_t i) {
    add(row, snapshot.accelerations[i]);
    add(row, snapshot.potentials[i]);
  });
}

}  // namespace polyglow
