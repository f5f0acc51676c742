#include <fmt/format.h>

#include "app/io/files/shared_output.hpp"
#include "app/io/formats/field_storage.hpp"
#include "app/io/formats/numpy/npy.hpp"
#include "app/io/formats/numpy/npy_header.hpp"

namespace polyglow {
namespace {

/// Returns everything before the data, padded to a multiple of 64 bytes.
std::string npy_start(const std::string& type, const std::string& shape) {
  std::string header = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}), }}", type, shape);
  header.append(63 - (header.size() + 10) % 64, ' ').push_back('\n');
  return std::string(npy_magic) +
         std::string{1, 0, static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256)} +
         header;
}

struct NpyRecord {
  std::string fields;  ///< Their names and types, as a header lists them.
  std::size_t bytes;
};

NpyRecord npy_record(const Snapshot& snapshot, bool labelled) {
  NpyRecord record{fmt::format("('id', '<{}8')", snapshot.unsigned_ids ? 'u' : 'i'), 8};
  const auto add = [&](bool present, std::initializer_list<const char*> names, char kind, std::size_t bytes) {
    if (!present) return;
    for (const char* name : names) record.fields += fmt::format(", ('{}', '<{}{}')", name, kind, bytes);
    record.bytes += names.size() * bytes;
  };
  add(true, {"mass", "x", "y", "z", "vx", "vy", "vz"}, 'f', 8);
  add(labelled, {"type", "group"}, 'i', 4);
  add(!snapshot.softenings.empty(), {"softening"}, 'f', 8);
  add(!snapshot.accelerations.empty(), {"ax", "ay", "az"}, 'f', 8);
  add(!snapshot.potentials.empty(), {"potential"}, 'f', 8);
  for (const auto& [name, value] : metadata_columns(snapshot)) add(true, {name.c_str()}, 'f', 8);
  return record;
}

}  // namespace

void write_npy_array(const std::filesystem::path& path, std::span<const double> values, std::size_t width) {
  const std::string start = npy_start("'<f8'", fmt::format("{}, {}", values.size() / width, width));
  const auto put_value = [&](BinaryEncoder& out, std::size_t i) { out.put(values[i]); };
  write_sections(one_rank(), path,
                 {root_section(one_rank(), start),
                  binary_section(values.size(), sizeof(double), needs_byte_swap(false), put_value)});
}

void write_npy(const std::filesystem::path& path, const Snapshot& snapshot, const WriteOptions& options) {
  Communicator& ranks = snapshot.ranks();
  const bool labelled = ranks.any(has_components(snapshot.particles));
  const auto metadata = metadata_columns(snapshot);
  NpyRecord record = npy_record(snapshot, labelled);
  for (const auto& [name, field] : options.other_fields()) {
    for (const std::string& column : column_names_of(name, field))
      record.fields += fmt::format(", ('{}', '<{}8')", column, field.integers.empty() ? 'f' : 'i');
    record.bytes += 8 * field.width;
  }
  const auto put_row = [&](BinaryEncoder& out, std::size_t i) {
    const auto put = [&](auto... values) { (out.put(values), ...); };
    const Particle& p = snapshot.particles[i];
    put(p.id, p.mass, p.position.x, p.position.y, p.position.z, p.velocity.x, p.velocity.y, p.velocity.z);
    if (labelled) put(static_cast<std::int32_t>(p.component.type), std::int32_t{p.component.group});
    if (!snapshot.softenings.empty()) put(snapshot.softenings[i]);
    if (!snapshot.accelerations.empty())
      put(snapshot.accelerations[i].x, snapshot.accelerations[i].y, snapshot.accelerations[i].z);
    if (!snapshot.potentials.empty()) put(snapshot.potentials[i]);
    for (const auto& [name, value] : metadata) put(value);
    for (const auto& [name, field] : options.other_fields()) {
      for (std::size_t place = i * field.width; place < (i + 1) * field.width; ++place)
        field.integers.empty() ? put(field.reals[place]) : put(field.integers[place]);
    }
  };
  const std::string start = npy_start("[" + record.fields + "]", fmt::format("{},", snapshot.count()));
  write_sections(ranks, path,
                 {root_section(ranks, start),
                  binary_section(snapshot.particles.size(), record.bytes, needs_byte_swap(false), put_row)});
}

}  // namespace polyglow
