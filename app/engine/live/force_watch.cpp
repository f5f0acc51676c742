#include "app/engine/live/force_watch.hpp"

#include <fstream>

#include "compute/model/input_error.hpp"

namespace polyglow {

ForceWatch::ForceWatch(const Parameters& parameters)
    : file_(parameters.external_forces.force ? parameters.external_forces.force->file : ""), seen_(stamp()) {}

/// Editors remove or empty a file for a moment as they save it. Such a file has no stamp.
std::optional<ForceWatch::Stamp> ForceWatch::stamp() const {
  std::error_code absent;
  const std::uintmax_t size = std::filesystem::file_size(file_, absent);
  if (absent || size == 0 || size > longest_force_code) return std::nullopt;
  return Stamp{std::filesystem::last_write_time(file_, absent), size};
}

std::vector<char> ForceWatch::saved_code() {
  if (since_look_.seconds() < 0.2) return {};
  since_look_ = {};
  const std::optional<Stamp> now = stamp();
  if (!now || now == seen_) return {};
  std::vector<char> code(now->second);
  if (!std::ifstream(file_, std::ios::binary).read(code.data(), std::ssize(code))) return {};
  seen_ = now;
  return code;
}

bool ForceWatch::poll(Simulation& simulation,
                      const std::function<void(const std::function<void()>&)>& make_change) {
  std::optional<UserForce> force =
      file_.empty() ? std::nullopt : simulation.parameters().external_forces.force;
  if (!force) return false;
  Cluster& cluster = simulation.cluster();
  const std::vector<char> code = cluster.gather(cluster.is_root() ? saved_code() : std::vector<char>());
  if (code.empty()) return false;
  force->code.assign(code.begin(), code.end());
  compile_error_.clear();
  try {
    const auto change = [&] { simulation.set_force(*force); };
    make_change ? make_change(change) : change();
  } catch (const InputError& error) {
    compile_error_ = error.what();
  }
  return true;
}

}  // namespace polyglow
