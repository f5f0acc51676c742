#include "compute/particles/row_exchange.hpp"

#include <algorithm>
#include <numeric>

namespace polyglow {
namespace {

/// Sends `rows[r]` to rank r. One column travels at a time, which bounds the memory.
HostState send_rows(const HostState& state, Communicator& ranks,
                    const std::vector<std::span<const std::uint32_t>>& rows) {
  std::vector<std::uint64_t> counts;
  counts.reserve(rows.size());
  for (const auto& list : rows) counts.push_back(list.size());
  counts = ranks.exchange_sizes(counts);
  HostState received = state.empty_like(0);
  // If one rank runs out of memory, the others must not wait for it.
  ranks.together([&] { received.resize(std::accumulate(counts.begin(), counts.end(), std::size_t{0})); });

  std::vector<std::vector<std::byte>> packed(rows.size());
  for (const Column column : state.columns()) {
    const std::size_t bytes = row_bytes(column, state.precision());
    ranks.together([&] {
      for (std::size_t rank = 0; rank < rows.size(); ++rank)
        packed[rank].resize(rank == ranks.place().rank ? 0 : rows[rank].size() * bytes);
    });
    std::vector<Communicator::Outgoing> outgoing;
    std::vector<Communicator::Incoming> incoming;
    std::byte* room = received.row(column, 0);
    for (std::size_t rank = 0; rank < rows.size(); room += counts[rank++] * bytes) {
      std::byte* next = room;
      if (rank != ranks.place().rank) {
        next = packed[rank].data();
        outgoing.push_back({rank, packed[rank]});
        incoming.push_back({rank, {room, counts[rank] * bytes}});
      }
      for (const std::uint32_t row : rows[rank]) next = std::copy_n(state.row(column, row), bytes, next);
    }
    ranks.transfer(outgoing, incoming);
  }
  return received;
}

}  // namespace

HostState exchange_rows(const HostState& state, Communicator& ranks,
                        const std::function<std::size_t(std::size_t row)>& rank_of) {
  std::vector<std::vector<std::uint32_t>> rows(ranks.place().size);
  ranks.together([&] {
    for (std::uint32_t row = 0; row < state.count(); ++row) rows[rank_of(row)].push_back(row);
  });
  return send_rows(state, ranks, {rows.begin(), rows.end()});
}

HostState gather_rows(const HostState& state, Communicator& ranks,
                      const std::function<bool(std::size_t row)>& wanted) {
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < state.count(); ++row) {
    if (wanted(row)) rows.push_back(row);
  }
  return send_rows(state, ranks, std::vector(ranks.place().size, std::span<const std::uint32_t>(rows)));
}

}  // namespace polyglow
