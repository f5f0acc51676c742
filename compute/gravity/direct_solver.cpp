#include "compute/gravity/direct_solver.hpp"

#include <numeric>

namespace polyglow {

DeviceState DirectSolver::load(const State& state, const Partition& partition, std::size_t self) {
  partition_ = partition;
  std::vector<cl_uint> rows(partition[self].count);
  std::iota(rows.begin(), rows.end(), static_cast<cl_uint>(partition[self].first));
  targets_ = device_.upload(rows.data(), std::span(rows).size_bytes());
  if (partition.size() > 1 && sources_() == nullptr) {
    sources_ = device_.allocate_zeroed(round_up(state.count(), SOURCE_TILE) *
                                       row_bytes(Column::position, state.precision()));
  }
  return {device_, state, partition[self]};
}

bool DirectSolver::evaluate(DeviceState& state, const Evaluation& evaluation, Courier& courier,
                            Interlude& interlude) {
  const std::size_t count = partition_.back().end();
  const DirectSum::Request request{courier.alone() ? state.next_positions() : sources_,
                                   count,
                                   targets_,
                                   state.count(),
                                   state.next_forces(),
                                   evaluation.afresh};
  if (courier.alone()) return sum_.evaluate(request, interlude);

  const Share own = partition_[courier.self()];
  const std::size_t bytes = row_bytes(Column::position, state.precision());
  const auto copy = [&](const cl::Buffer& from, std::size_t first, Share rows) {
    device_.copy(from, sources_, rows.count * bytes, first * bytes, rows.first * bytes);
  };
  std::vector<std::size_t> incoming;
  for (const Share share : partition_) incoming.push_back(share.count * bytes / sizeof(Quad));
  copy(state.next_positions(), 0, own);
  courier.send(state.next_positions(), std::vector(courier.members(), Share{0, incoming[courier.self()]}),
               incoming);
  return sum_.evaluate(request, interlude, own, [&] {
    const cl::Buffer& inbox = courier.receive();
    copy(inbox, 0, {0, own.first});
    copy(inbox, own.first, {own.end(), count - own.end()});
  });
}

}  // namespace polyglow
