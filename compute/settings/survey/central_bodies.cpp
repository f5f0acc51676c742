#include "compute/settings/survey/central_bodies.hpp"

#include <cmath>
#include <glm/geometric.hpp>

namespace polyglow {
namespace {

constexpr std::size_t most_central_bodies = 64;
/// Each round of queries tries this many radii about each body.
constexpr std::size_t radii_in_round = 8;

/// Sets the influence radii of this rank's bodies. Each grows from the distance of the body's partner.
void find_influence_radii(std::span<CentralBody> bodies, const DividedTree& tree, Communicator& ranks) {
  std::vector<PartnerSearch> partners;
  for (const CentralBody& body : bodies) partners.push_back({body.point});
  tree.search(partners);
  std::vector<CentralBody*> growing;
  for (std::size_t k = 0; k < bodies.size(); ++k) {
    if (!partners[k].partner) continue;
    const bool dominates = tree.mass() < 3 * bodies[k].point.mass;
    bodies[k].influence_radius = dominates ? HUGE_VAL : partners[k].distance;
    if (!dominates) growing.push_back(&bodies[k]);
  }
  while (ranks.any(!growing.empty())) {
    std::vector<MassSum> spheres;
    for (CentralBody* body : growing) {
      for (std::size_t k = 0; k < radii_in_round; ++k, body->influence_radius *= 1.2)
        spheres.push_back({body->point.position, body->influence_radius});
    }
    const std::vector<double> masses = tree.sum(spheres);
    for (std::size_t k = 0; k < spheres.size(); ++k) {
      CentralBody*& body = growing[k / radii_in_round];
      if (body == nullptr || (masses[k] < 2 * body->point.mass && !std::isinf(spheres[k].radius))) continue;
      body->influence_radius = spheres[k].radius;
      body = nullptr;
    }
    std::erase(growing, nullptr);
  }
}

}  // namespace

bool CentralBody::holds(const Particle& particle, double spacing) const {
  const glm::dvec3 offset = particle.position - point.position;
  const double squared = glm::dot(offset, offset);
  if (squared > influence_radius * influence_radius || point.mass < 16 * particle.mass) return false;
  // A satellite that is denser than the Roche limit is held by its own gravity.
  return !(particle.mass * std::pow(std::sqrt(squared) / spacing, 3) > 3 * point.mass);
}

std::vector<CentralBody> find_central_bodies(const Snapshot& system, const DividedTree& tree,
                                             std::span<const FoundComponent> components) {
  std::vector<std::size_t> indices;
  for (const FoundComponent& component : components) {
    if (component.nature == Nature::few)
      indices.insert(indices.end(), component.probes.begin(), component.probes.end());
  }
  std::vector<CentralBody> bodies =
      system.slice().pick(indices, [&](std::size_t row) { return CentralBody{point_of(system, row)}; });
  std::ranges::stable_sort(bodies, std::greater(), [](const CentralBody& body) { return body.point.mass; });
  // The root asks for all of them, and the ranks that have the points do the work.
  bodies.resize(system.ranks().is_root() ? std::min(bodies.size(), most_central_bodies) : 0);
  find_influence_radii(bodies, tree, system.ranks());
  return system.ranks().gather(bodies);
}

}  // namespace polyglow
