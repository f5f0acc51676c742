#include "app/io/snapshot_file.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <fstream>

#include "app/io/csv.hpp"
#include "app/io/gadget.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

struct Format {
  std::string_view name;
  bool (*recognises)(std::string_view start);
  Snapshot (*read)(const std::filesystem::path& path);
};

constexpr std::array formats{Format{"Gadget format 1", looks_like_gadget, read_gadget},
                             Format{"CSV in UTF-8", looks_like_csv, read_csv}};

std::string read_start(const std::filesystem::path& path) {
  std::error_code absent;
  if (std::filesystem::exists(path, absent) && !std::filesystem::is_regular_file(path, absent)) {
    throw InputError("this is not a plain file; give the name of a snapshot");
  }
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw InputError("cannot open it: " + std::generic_category().message(errno));
  std::string start(512, '\0');
  stream.read(start.data(), static_cast<std::streamsize>(start.size()));
  start.resize(static_cast<std::size_t>(stream.gcount()));
  if (start.empty()) throw InputError("the file is empty; give a snapshot with particles");
  return start;
}

void check_particles(const Particles& particles) {
  if (particles.empty()) throw InputError("it holds no particles; give a snapshot with at least one");
  const auto finite = [](glm::dvec3 v) {
    return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z);
  };
  for (std::size_t i = 0; i < particles.size(); ++i) {
    const Particle& particle = particles[i];
    const char* fault = nullptr;
    if (!std::isfinite(particle.mass) || particle.mass < 0) fault = "a negative or non-finite mass";
    if (!finite(particle.position)) fault = "a non-finite position";
    if (!finite(particle.velocity)) fault = "a non-finite velocity";
    if (fault != nullptr) {
      throw InputError(
          fmt::format("particle {} (id {}) has {}; correct or remove it", i + 1, particle.id, fault));
    }
  }
}

Snapshot read_any(const std::filesystem::path& path) {
  const std::string start = read_start(path);
  std::string names;
  for (const Format& format : formats) {
    if (format.recognises(start)) return format.read(path);
    names += fmt::format("{}{}", names.empty() ? "" : " or ", format.name);
  }
  throw InputError("its format is not known; convert it to " + names);
}

}  // namespace

Snapshot read_snapshot(const std::filesystem::path& path) {
  try {
    Snapshot snapshot = read_any(path);
    check_particles(snapshot.particles);
    return snapshot;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace polyglow
