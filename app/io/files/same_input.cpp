#include "app/io/files/same_input.hpp"

#include "app/io/files/input_file.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/run/digest.hpp"

namespace polyglow {
namespace {

/// Returns the file's size and evenly spaced blocks of it, which include its first and its last byte.
std::string sample_of_file(const std::filesystem::path& path) try {
  constexpr std::size_t blocks = 16;
  constexpr std::size_t block_bytes = 4096;
  InputFile file(path);
  std::string sample = std::to_string(file.size());
  if (file.size() <= blocks * block_bytes) return sample.append(file.start(file.size()));
  for (std::size_t block = 0; block < blocks; ++block)
    sample += file.read((file.size() - block_bytes) * block / (blocks - 1), block_bytes, "contents");
  return sample;
} catch (const InputError&) {
  // The file's reader says what is wrong with it.
  return {};
}

}  // namespace

void require_same_input(Communicator& ranks, std::span<const std::filesystem::path> files,
                        std::string_view options) {
  if (ranks.place().size == 1) return;
  std::string digests(options);
  for (const std::filesystem::path& path : files) digests += digest_text(sample_of_file(path));
  const std::size_t other = ranks.least(ranks.same_as_root(digests) ? SIZE_MAX : ranks.place().rank);
  if (other == SIZE_MAX) return;
  throw InputError(fmt::format(
      "what rank {} reads is not what rank 0 reads; give every rank the same input and options", other));
}

}  // namespace polyglow
