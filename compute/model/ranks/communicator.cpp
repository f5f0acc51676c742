#include "compute/model/ranks/communicator.hpp"

#include "compute/model/input_error.hpp"
#include "compute/model/run/digest.hpp"

namespace polyglow {
namespace {

class OneRank final : public Communicator {
 public:
  [[nodiscard]] Place place() const override { return {}; }
  void transfer(std::span<const Outgoing> /*outgoing*/, std::span<const Incoming> /*incoming*/) override {}
  std::vector<std::byte> gather_bytes(std::span<const std::byte> own) override {
    return {own.begin(), own.end()};
  }
};

}  // namespace

std::vector<std::string> Communicator::gather_texts(std::string_view own) {
  const std::vector<char> letters = gather(std::vector(own.begin(), own.end()));
  std::vector<std::string> texts;
  auto next = letters.begin();
  for (const std::ptrdiff_t size : gather(std::vector{std::ssize(own)})) {
    texts.emplace_back(next, next + size);
    next += size;
  }
  return texts;
}

std::vector<std::uint64_t> Communicator::exchange_sizes(std::span<const std::uint64_t> own) {
  std::vector<std::uint64_t> received(own.begin(), own.end());
  std::vector<Outgoing> outgoing;
  std::vector<Incoming> incoming;
  for (std::size_t rank = 0; rank < own.size(); ++rank) {
    if (rank == place().rank) continue;
    outgoing.push_back({rank, bytes_of(own.subspan(rank, 1))});
    incoming.push_back({rank, room_of(std::span(received).subspan(rank, 1))});
  }
  transfer(outgoing, incoming);
  return received;
}

void Communicator::together(const std::function<void()>& work) {
  if (place().size == 1) return work();
  // The first letter says which kind of error it was.
  std::string own;
  std::exception_ptr thrown;
  try {
    work();
  } catch (const std::bad_alloc&) {
    own = "m";
  } catch (const std::exception& error) {
    thrown = std::current_exception();
    own = (dynamic_cast<const InputError*>(&error) != nullptr ? "i" : "r") + std::string(error.what());
  }
  if (!any(!own.empty())) return;
  const std::vector<std::string> errors = gather_texts(own);
  const std::string& first = *std::ranges::find_if_not(errors, &std::string::empty);
  if (first == "m") throw std::bad_alloc();
  if (first == own) std::rethrow_exception(thrown);
  if (first.front() == 'i') throw InputError(first.substr(1));
  throw std::runtime_error(first.substr(1));
}

bool Communicator::same_as_root(std::string_view own) {
  const std::uint64_t digest = digest_of(own);
  return roots(digest) == digest;
}

void Communicator::require_same(std::string_view own, std::string_view what) {
  if (!same_as_root(own)) {
    throw InputError(
        fmt::format("its {} are not those of rank 0; give every rank the same input and options", what));
  }
}

Communicator& one_rank() {
  static OneRank alone;
  return alone;
}

}  // namespace polyglow
