#include "app/io/formats/table/csv.hpp"

#include <fmt/format.h>

#include "app/io/files/output_file.hpp"
#include "app/io/formats/columns/table_metadata.hpp"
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

/// Each row starts with the particle's id.
void write_rows(const std::filesystem::path& path, const Snapshot& snapshot, std::string row, char separator,
                const std::function<void(std::string& row, std::size_t index)>& add_rest) {
  write_together({&path, 1}, [&](OutputFile& file, std::size_t) {
    const auto end_row = [&] {
      if (separator != ',') std::replace(row.begin(), row.end(), ',', separator);
      file.write(row += '\n');
    };
    end_row();
    for (std::size_t i = 0; i < snapshot.particles.size(); ++i) {
      row.assign(id_text(snapshot.particles[i].id, snapshot.unsigned_ids));
      add_rest(row, i);
      end_row();
    }
  });
}

}  // namespace

void write_csv(const std::filesystem::path& path, const Snapshot& snapshot, char separator) {
  const Particles& particles = snapshot.particles;
  const bool labelled = has_components(particles);
  std::string header = fmt::format("id,mass,x,y,z,vx,vy,vz{}{}{}{}", labelled ? ",type,group" : "",
                                   snapshot.softenings.empty() ? "" : ",softening",
                                   snapshot.accelerations.empty() ? "" : ",ax,ay,az",
                                   snapshot.potentials.empty() ? "" : ",potential");
  std::string metadata;
  for (const auto& [name, value] : metadata_columns(snapshot)) {
    header.append(",").append(name);
    add(metadata, value);
  }
  write_rows(path, snapshot, header, separator, [&](std::string& row, std::size_t i) {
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
  });
}

void write_forces_csv(const std::filesystem::path& path, const Snapshot& snapshot) {
  write_rows(path, snapshot, "id,ax,ay,az,potential", ',', [&](std::string& row, std::size_t i) {
    add(row, snapshot.accelerations[i]);
    add(row, snapshot.potentials[i]);
  });
}

}  // namespace polyglow
