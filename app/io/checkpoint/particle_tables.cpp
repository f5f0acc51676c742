#include "app/io/checkpoint/particle_tables.hpp"

#include "compute/model/run/digest.hpp"

namespace polyglow {
namespace {

struct ParticleTable {
  std::string name;
  std::span<const std::byte> bytes;
  std::size_t width;
  Stored stored;
};

std::vector<ParticleTable> particle_tables(const Restart& restart) {
  std::vector<ParticleTable> tables;
  const auto add = [&](std::string name, const auto& values, std::size_t width, Stored stored) {
    tables.push_back({std::move(name), std::as_bytes(std::span(values)), width, stored});
  };
  visit_device_tables(restart, add);
  if (const SharedList& chosen = restart.parameters.chosen_softenings; !chosen.empty())
    add(chosen_softenings_dataset, chosen.values(), 1, Stored::f64);
  return tables;
}

std::uint64_t mix_word(std::uint64_t hash, std::uint64_t word) {
  return mix_digest(hash, std::bit_cast<double>(word));
}

template <typename Word>
std::uint64_t mix_table_row(std::uint64_t hash, const ParticleTable& table, std::size_t row) {
  for (std::size_t at = row * table.width; at < (row + 1) * table.width; ++at) {
    Word word = 0;
    std::memcpy(&word, &table.bytes[at * sizeof word], sizeof word);
    hash = mix_word(hash, word);
  }
  return hash;
}

}  // namespace

std::vector<Hdf5Table> checkpoint_tables(const Snapshot& snapshot) {
  std::vector<Hdf5Table> tables;
  for (const ParticleTable& table : particle_tables(*snapshot.restart)) {
    const std::size_t row_bytes = table.width * size_of(table.stored);
    const auto copy = [row_bytes, all = table.bytes](Share rows, std::string& bytes) {
      bytes.resize(rows.count * row_bytes);
      std::memcpy(bytes.data(), &all[rows.first * row_bytes], bytes.size());
    };
    tables.push_back({"Checkpoint/" + table.name,
                      {snapshot.count(), table.width, table.stored},
                      {snapshot.particles.size(), row_bytes, copy}});
  }
  return tables;
}

std::uint64_t checkpoint_digest(const Snapshot& snapshot, const Restart& restart) {
  const std::vector<ParticleTable> tables = particle_tables(restart);
  const std::size_t first = snapshot.first();
  std::uint64_t sum = 0;
  for (std::size_t row = 0; row < snapshot.particles.size(); ++row) {
    const Particle& p = snapshot.particles[row];
    // The index is mixed before the id joins it, since the two would cancel where they are equal.
    std::uint64_t hash = mix_word(mix_word(0, first + row + 1), static_cast<std::uint64_t>(p.id));
    hash = mix_word(hash, static_cast<std::uint64_t>(p.component.type) << 8U | p.component.group);
    // Adding 0 drops the sign of a mass of zero, which a file does not keep.
    for (const double value :
         {p.mass + 0.0, p.position.x, p.position.y, p.position.z, p.velocity.x, p.velocity.y, p.velocity.z,
          snapshot.softenings.empty() ? 0 : snapshot.softenings[row] + 0.0})
      hash = mix_digest(hash, value);
    for (const ParticleTable& table : tables) {
      hash = size_of(table.stored) == 8 ? mix_table_row<std::uint64_t>(hash, table, row)
                                        : mix_table_row<std::uint32_t>(hash, table, row);
    }
    sum += mix_word(hash, 0);
  }
  return snapshot.ranks().total(sum);
}

}  // namespace polyglow
