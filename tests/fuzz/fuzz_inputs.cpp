// The libFuzzer target for all readers. Any file must give either valid particles or an InputError that names
// it.
#include "app/io/formats/snapshot_file.hpp"
#include "app/io/scene/scene_file.hpp"
#include "compute/model/input_error.hpp"
#include "tests/support/scratch.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer looks this name up.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace polyglow;
  static const Scratch scratch;
  const std::string path = scratch.write("input", std::string(data, data + size));
  try {
    if (looks_like_scene(path)) {
      read_scene(path);
      return 0;
    }
    const Snapshot snapshot = read_snapshot(path).snapshot;
    const bool valid =
        !snapshot.particles.empty() && !first_fault(snapshot) &&
        (snapshot.softenings.empty() || snapshot.softenings.size() == snapshot.particles.size());
    if (!valid) std::abort();
  } catch (const InputError& error) {
    if (!std::string_view(error.what()).starts_with(path)) std::abort();
  }
  return 0;
}
