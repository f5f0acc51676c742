#include "app/io/formats/loaded.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/model/input_error.hpp"
#include "compute/model/large_list.hpp"
#include "platform/memory_limit.hpp"

namespace polyglow {

void Loaded::note(const std::string& text) {
  if (std::find(notes.begin(), notes.end(), text) == notes.end()) notes.push_back(text);
}

void Loaded::skip(const std::string& field) {
  constexpr std::size_t most = 100;
  const std::string name = printable(field);
  if (unread.size() < most && std::find(unread.begin(), unread.end(), name) == unread.end())
    unread.push_back(name);
}

void check_particle_count(std::size_t count, std::size_t ranks) {
  const MemoryLimit limit = memory_limit();
  if (count > max_particles)
    throw InputError(
        fmt::format("it has {} particles, and the limit is {}; use a part of it", count, max_particles));
  if (const std::size_t rows = (count + ranks - 1) / ranks; rows > limit.bytes / sizeof(Particle)) {
    throw InputError(fmt::format("its {} particles need {:.1f} GiB{}, and {} {:.1f}; use a part of it", count,
                                 static_cast<double>(rows) * sizeof(Particle) / 0x1p30,
                                 ranks > 1 ? fmt::format(" on each of {} ranks", ranks) : "", limit.words,
                                 static_cast<double>(limit.bytes) / 0x1p30));
  }
}

void reserve_particles(Particles& particles, std::size_t count) {
  check_particle_count(count);
  reserve_large(particles, count);
}

void refuse_columns(const ReadOptions& options) {
  if (!options.columns.empty())
    throw InputError("columns can be named only for a table or for plain arrays; leave them out");
}

}  // namespace polyglow
