#include "app/engine/run/loading.hpp"

#include <algorithm>

#include "compute/integrate/few_bodies.hpp"
#include "compute/particles/row_exchange.hpp"
#include "compute/splat/neighbourhood.hpp"

namespace polyglow {

WorkerLoad prepare_load(std::shared_ptr<const HostState> state, Deployment& workers, const Gravity& gravity,
                        bool smoothed) {
  Cluster& cluster = workers.cluster();
  WorkerLoad load{std::move(state), workers.decomposition().partition()};
  const HostState& held = *load.state;

  Partition shares;
  std::vector<std::size_t> member_ranks;
  for (std::size_t worker = 0; worker < load.partition.size(); ++worker) {
    if (load.partition[worker].count == 0) continue;
    shares.push_back(load.partition[worker]);
    member_ranks.push_back(workers.decomposition().workers()[worker].rank);
  }
  load.distribution = traits_of(gravity.solver).migrates
                          ? Distribution::along_curve(held, shares, cluster)
                          : Distribution::in_input_order(held, shares, cluster);

  if (gravity.stepping > Stepping::blocks)
    load.bodies = gather_rows(held, cluster,
                              [&](std::size_t row) { return FewBodies::moves(gravity, held.mass(row)); });
  if (!smoothed && workers.any_draws()) {
    const std::vector<std::size_t> indices = Neighbourhood::sample_indices(load.distribution.count());
    load.sample = gather_rows(held, cluster, [&](std::size_t row) {
      return std::ranges::binary_search(indices, held.input_index(row));
    });
  }
  if (cluster.place().size > 1) {
    load.state = std::make_shared<const HostState>(exchange_rows(held, cluster, [&](std::size_t row) {
      return member_ranks[load.distribution.member_of(held, row)];
    }));
  }
  return load;
}

}  // namespace polyglow
