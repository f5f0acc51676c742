#include <fmt/format.h>

#include "app/io/files/output_file.hpp"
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

std::string header_for(const Snapshot& snapshot, bool labelled) {
  std::string fields = fmt::format("('id', '<{}8')", snapshot.unsigned_ids ? 'u' : 'i');
  const auto add = [&](bool present, std::initializer_list<const char*> names, const char* type) {
    for (const char* name : names) fields += present ? fmt::format(", ('{}', '{}')", name, type) : "";
  };
  add(true, {"mass", "x", "y", "z", "vx", "vy", "vz"}, "<f8");
  add(labelled, {"type", "group"}, "<i4");
  add(!snapshot.softenings.empty(), {"softening"}, "<f8");
  add(!snapshot.accelerations.empty(), {"ax", "ay", "az"}, "<f8");
  add(!snapshot.potentials.empty(), {"potential"}, "<f8");
  for (const auto& [name, value] : metadata_columns(snapshot)) add(true, {name.c_str()}, "<f8");
  return npy_start("[" + fields + "]", fmt::format("{},", snapshot.particles.size()));
}

}  // namespace

void write_npy_array(const std::filesystem::path& path, std::span<const double> values, std::size_t width) {
  write_together({&path, 1}, [&](OutputFile& out, std::size_t) {
    out.write(npy_start("'<f8'", fmt::format("{}, {}", values.size() / width, width)));
    for (const double value : values) out.put(value, needs_byte_swap(false));
  });
}

void write_npy(const std::filesystem::path& path, const Snapshot& snapshot, const WriteOptions& /*options*/) {
  const bool labelled = has_components(snapshot.particles);
  const auto metadata = metadata_columns(snapshot);
  write_together({&path, 1}, [&](OutputFile& out, std::size_t) {
    const auto put = [&](auto... values) { (out.put(values, needs_byte_swap(false)), ...); };
    out.write(header_for(snapshot, labelled));
    for (std::size_t i = 0; i < snapshot.particles.size(); ++i) {
      const Particle& p = snapshot.particles[i];
      put(p.id, p.mass, p.position.x, p.position.y, p.position.z, p.velocity.x, p.velocity.y, p.velocity.z);
      if (labelled) put(static_cast<std::int32_t>(p.component.type), std::int32_t{p.component.group});
      if (!snapshot.softenings.empty()) put(snapshot.softenings[i]);
      if (!snapshot.accelerations.empty())
        put(snapshot.accelerations[i].x, snapshot.accelerations[i].y, snapshot.accelerations[i].z);
      if (!snapshot.potentials.empty()) put(snapshot.potentials[i]);
      for (const auto& [name, value] : metadata) put(value);
    }
  });
}

}  // namespace polyglow
