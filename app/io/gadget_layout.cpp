#include "app/io/gadget_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

/// The names of all parts, from that of one.
std::vector<fs::path> siblings(const fs::path& path, std::size_t files) {
  if (files == 1) return {path};
  if (files > max_parts)
    throw InputError(
        fmt::format("its header counts {} files, and the limit is {}; correct it", files, max_parts));
  const auto numbered = [](const fs::path& name) {
    const std::string ending = name.extension().string();
    return ending.size() > 1 && ending.find_first_not_of("0123456789", 1) == std::string::npos;
  };
  const bool suffixed = !numbered(path);
  fs::path base = suffixed ? fs::path(path).replace_extension() : path;
  const bool has_number = numbered(base);
  base.replace_extension();
  std::vector<fs::path> names = part_names(suffixed ? base += path.extension() : base, files, suffixed);
  if (has_number && std::find(names.begin(), names.end(), path) != names.end()) return names;
  throw InputError(fmt::format(
      "it is one of {} files of a snapshot; put them side by side, with the numbers .0 to .{} in their names",
      files, files - 1));
}

template <typename Action>
void in_part(const fs::path& part, const fs::path& named, const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    if (part == named) throw;
    throw InputError(fmt::format("its part '{}': {}", part.string(), error.what()));
  }
}

}  // namespace

TypedRows::TypedRows(const Particles& particles, const std::function<std::size_t(ParticleType)>& kind_of)
    : order_(particles.size()) {
  std::array<std::size_t, max_types> kinds{};
  for (std::size_t type = 0; type < max_types; ++type)
    kinds.at(type) = kind_of(static_cast<ParticleType>(type));
  const auto kind = [&](const Particle& particle) {
    return kinds.at(static_cast<std::size_t>(particle.component.type));
  };
  std::vector<std::size_t> next(max_types + 1);
  for (const Particle& particle : particles) ++next[kind(particle) + 1];
  while (next.size() > type_count + 1 && next.back() == 0) next.pop_back();
  std::partial_sum(next.begin(), next.end(), next.begin());
  starts_ = next;
  for (std::uint32_t i = 0; i < particles.size(); ++i) order_[next[kind(particles[i])]++] = i;
}

Rows TypedRows::of(std::size_t type, std::size_t file, std::size_t files) const {
  const std::size_t count = starts_[type + 1] - starts_[type];
  // Rounding up gives the first file some of every type, which is where some readers look for the types.
  const auto before = [&](std::size_t own) { return (count * own + files - 1) / files; };
  return Rows(order_).subspan(starts_[type] + before(file), before(file + 1) - before(file));
}

bool TypedRows::in_input_order() const {
  return std::is_sorted(order_.begin(), order_.end());
}

std::vector<double> mass_table(const Particles& particles, const TypedRows& rows) {
  std::vector<double> masses(rows.types());
  for (std::size_t type = 0; type < masses.size(); ++type) {
    const Rows own = rows.of(type);
    const auto like_first = [&](std::size_t i) { return particles[i].mass == particles[own[0]].mass; };
    if (!own.empty() && std::all_of(own.begin(), own.end(), like_first))
      masses[type] = particles[own[0]].mass;
  }
  return masses;
}

bool fits_single(const Particles& particles, const TypedRows& rows, std::span<const double> masses) {
  for (std::size_t type = 0; type < rows.types(); ++type) {
    for (const std::size_t i : rows.of(type)) {
      const Particle& p = particles[i];
      for (const double value : {p.position.x, p.position.y, p.position.z, p.velocity.x, p.velocity.y,
                                 p.velocity.z, masses[type] == 0 ? p.mass : 0}) {
        if (std::abs(value) > std::numeric_limits<float>::max() || static_cast<float>(value) != value)
          return false;
      }
    }
  }
  return true;
}

std::size_t PartHeader::count() const {
  return std::accumulate(counts.begin(), counts.end(), std::size_t{0});
}

std::vector<fs::path> part_names(const fs::path& name, std::size_t files, bool hdf5) {
  if (files == 1) return {name};
  const std::string ending = hdf5 ? name.extension().string() : "";
  const std::string base = name.string().substr(0, name.string().size() - ending.size());
  std::vector<fs::path> names;
  names.reserve(files);
  for (std::size_t file = 0; file < files; ++file)
    names.emplace_back(fmt::format("{}.{}{}", base, file, ending));
  return names;
}

void read_parts(const fs::path& path, Loaded& loaded,
                const std::function<PartHeader(const fs::path&)>& survey,
                const std::function<void(const fs::path&)>& read) {
  const PartHeader named = survey(path);
  if (!std::isfinite(named.time)) throw InputError("the header's time is not finite; correct it");
  loaded.snapshot.time = named.time;
  loaded.files = siblings(path, named.files);

  PartHeader found{.counts = std::vector<std::size_t>(max_types)};
  for (const fs::path& part : loaded.files) {
    if (std::error_code absent; !fs::exists(part, absent)) {
      throw InputError(
          fmt::format("it is one of {} files of a snapshot, and '{}' is missing; put that beside it",
                      named.files, part.string()));
    }
    in_part(part, path, [&] {
      const PartHeader header = part == path ? named : survey(part);
      if (header.files != named.files || header.time != named.time)
        throw InputError(
            "its header has another time or count of files; it belongs to another snapshot, so replace it");
      std::transform(header.counts.begin(), header.counts.end(), found.counts.begin(), found.counts.begin(),
                     std::plus<>());
    });
  }
  for (std::size_t type = 0; type < named.totals.size(); ++type) {
    if (named.totals[type] == 0 || named.totals[type] == found.counts[type]) continue;
    throw InputError(
        fmt::format("its header counts {} particles of type {} in all, but there are {}; a part is missing, "
                    "or the header needs correcting",
                    named.totals[type], type, found.counts[type]));
  }
  reserve_particles(loaded.snapshot.particles, found.count());
  for (const fs::path& part : loaded.files) in_part(part, path, [&] { read(part); });
}

bool looks_comoving(const Cosmology& cosmology, double time) {
  return (cosmology.omega_matter > 0 || cosmology.redshift > 0) &&
         std::abs(time * (1 + cosmology.redshift) - 1) < 1e-3;
}

}  // namespace polyglow
