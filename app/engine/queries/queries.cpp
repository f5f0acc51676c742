#include "app/engine/queries/queries.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "compute/model/ranks/collectives.hpp"

namespace polyglow {

std::vector<SampledParticle> sample_particles(Deployment& workers, std::span<const std::size_t> input_indices,
                                              bool as_drawn) {
  const std::vector wanted(input_indices.begin(), input_indices.end());
  return join_samples(workers, workers.pool().ask([wanted, as_drawn](Worker& worker) {
    return worker.sample(wanted, as_drawn);
  }));
}

std::vector<SampledParticle> join_samples(Deployment& workers,
                                          std::span<const std::vector<SampledParticle>> by_worker) {
  std::vector<SampledParticle> own;
  for (const auto& part : by_worker) own.insert(own.end(), part.begin(), part.end());
  std::vector<SampledParticle> all = workers.cluster().gather(own);
  std::ranges::sort(all, {}, &SampledParticle::input_index);
  return all;
}

std::optional<std::size_t> find_particle_at(Deployment& workers, const View& view, const Marks& marks,
                                            glm::dvec2 pixel) {
  // Hidden particles cannot be picked, and faint dark matter only where nothing brighter is near.
  std::vector<float> handicaps(component_count);
  for (std::size_t component = 0; component < component_count; ++component) {
    const bool dark = component % type_count == static_cast<std::size_t>(ParticleType::halo);
    handicaps[component] = view.look.of(component).hidden ? 1 : dark ? 0.7F : 0;
  }
  std::vector<Hit> hits;
  for (const auto& hit : workers.pool().ask(
           [=](Worker& worker) { return worker.drawing().particle_at(view, marks, pixel, handicaps); })) {
    if (hit) hits.push_back(*hit);
  }
  hits = workers.cluster().gather(hits);
  return hits.empty() ? std::nullopt : std::optional<std::size_t>(std::ranges::min(hits).input_index);
}

Tag select_particles(Deployment& workers, const TagQuery& query, const View& view, const Marks& marks) {
  auto parts =
      workers.pool().ask([=](Worker& worker) { return worker.drawing().tagged_by(query, view, marks); });
  Tag tag{std::move(parts.front())};
  for (const auto& part : std::span(parts).subspan(1))
    std::ranges::transform(tag.bits, part, tag.bits.begin(), std::bit_or());
  for (const std::uint32_t word : tag.bits) tag.count += static_cast<std::size_t>(std::popcount(word));
  return tag;
}

ExactTotals sum_totals(Deployment& workers) {
  ExactTotals sum;
  for (const ExactTotals& part : workers.gather([](Worker& worker) { return worker.forces().sum_totals(); }))
    sum += part;
  return sum;
}

Structure measure_structure(Deployment& workers, std::size_t count, const Units& units) {
  const std::size_t stride = divide_up(count, centre_sample_size);
  auto parts = workers.pool().ask(
      [=](Worker& worker) { return worker.sample_strided(stride, divide_up(count, stride)); });
  std::vector<glm::dvec4> sample = std::move(parts.front());
  for (const auto& part : std::span(parts).subspan(1))
    std::ranges::transform(sample, part, sample.begin(), std::plus());
  if (workers.cluster().place().size > 1) sample = reduce_each(workers.cluster(), sample, std::plus());
  const glm::dvec3 centre = density_centre(std::move(sample));
  const ExactTotals totals = sum_totals(workers);
  return {totals.angular_momentum(units), units.from_device(centre),
          measure_radii(workers, units, centre, totals.value(SUM_MASS), ANY_COMPONENT)};
}

std::vector<double> measure_radii(Deployment& workers, const Units& units, glm::dvec3 centre, double mass,
                                  std::size_t component) {
  std::vector<double> radii = select_radii(centre, mass, [&](ShellQuery query) {
    query.component = static_cast<cl_uint>(component);
    return sum_shells(workers, query);
  });
  for (double& radius : radii) radius *= units.length;
  return radii;
}

std::optional<PrecisionChoice> find_needed_precision(Deployment& workers, const Physics& physics,
                                                     double time_step, const std::stop_token& stop) {
  const auto parts = workers.ask_unless_stopped(
      [time_step, stop](Worker& worker) { return worker.forces().check_rounding(time_step, stop); });
  if (!parts) return std::nullopt;
  return choose_precision(workers.cluster().gather(*parts), physics.gravity, physics.count);
}

void download_state(Deployment& workers, const std::shared_ptr<HostState>& state, std::size_t whole_count) {
  std::vector<std::size_t> first_rows =
      workers.pool().ask([](Worker& worker) { return worker.shard().count(); });
  first_rows.push_back(0);
  std::exclusive_scan(first_rows.begin(), first_rows.end(), first_rows.begin(), std::size_t{0});
  if (workers.cluster().total(first_rows.back()) != whole_count)
    throw std::logic_error("the workers' particles do not add up");
  state->resize(first_rows.back());
  workers.pool().each(
      [state, first_rows](Worker& worker) { worker.shard().download(*state, first_rows[worker.rank()]); });
}

}  // namespace polyglow
