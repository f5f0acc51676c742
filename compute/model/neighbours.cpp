#include "compute/model/neighbours.hpp"

#include <algorithm>
#include <future>
#include <nanoflann.hpp>
#include <numbers>
#include <numeric>
#include <thread>

namespace polyglow {
namespace {

constexpr std::size_t neighbours = 16;

/// Presents the particles' positions to nanoflann.
struct Cloud {
  const Particles& particles;

  [[nodiscard]] std::size_t kdtree_get_point_count() const { return particles.size(); }
  [[nodiscard]] double kdtree_get_pt(std::size_t index, std::size_t axis) const {
    return particles[index].position[static_cast<int>(axis)];
  }
  template <typename Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }
};

std::vector<std::size_t> order_by_id(const Particles& particles) {
  std::vector<std::size_t> order(particles.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return particles[i].id; });
  return order;
}

}  // namespace

std::vector<float> local_spacings(const Particles& particles, double unit) {
  const Cloud cloud{particles};
  const nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Cloud>, Cloud, 3> tree(
      3, cloud);
  std::vector<float> spacings(particles.size());
  const auto measure = [&](std::size_t first, std::size_t end) {
    std::array<std::uint32_t, neighbours + 1> found{};
    std::array<double, neighbours + 1> squares{};
    for (std::size_t i = first; i < end; ++i) {
      // The search cannot prune among points that all coincide, and there may be millions of them.
      if (i > first && particles[i].position == particles[i - 1].position) {
        spacings[i] = spacings[i - 1];
        continue;
      }
      const std::size_t others =
          tree.knnSearch(&particles[i].position.x, found.size(), found.data(), squares.data()) - 1;
      const double per_radius =
          std::cbrt(4 * std::numbers::pi / 3 / std::max(static_cast<double>(others) - 0.5, 1.0));
      spacings[i] = static_cast<float>(std::sqrt(squares.at(others)) * per_radius / unit);
    }
  };
  const std::size_t threads =
      std::clamp<std::size_t>(particles.size() / 8192, 1, std::max(std::thread::hardware_concurrency(), 1U));
  std::vector<std::future<void>> parts(threads);
  for (std::size_t part = 0; part < threads; ++part)
    parts[part] = std::async(std::launch::async, measure, part * particles.size() / threads,
                             (part + 1) * particles.size() / threads);
  for (std::future<void>& part : parts) part.get();
  return spacings;
}

std::vector<std::size_t> match_by_id(const Particles& from, const Particles& to) {
  std::vector<std::size_t> matches(from.size(), to.size());
  if (std::ranges::equal(from, to, {}, &Particle::id, &Particle::id)) {
    std::iota(matches.begin(), matches.end(), 0);
    return matches;
  }
  const std::vector<std::size_t> later = order_by_id(to);
  auto next = later.begin();
  for (const std::size_t i : order_by_id(from)) {
    while (next != later.end() && to[*next].id < from[i].id) ++next;
    if (next != later.end() && to[*next].id == from[i].id) matches[i] = *next++;
  }
  return matches;
}

}  // namespace polyglow
