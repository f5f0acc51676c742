#include "compute/gravity/fmm/tree_solver.hpp"

#include <algorithm>
#include <cmath>

#include "compute/gravity/fmm/calibration.hpp"
#include "compute/gravity/fmm/tree_evaluator.hpp"

namespace polyglow {
namespace {

std::size_t tree_scratch_bytes(std::size_t count, std::size_t own, double accuracy,
                               const TreeFormat& format) {
  // Each particle has two keys, its sorted copy, its place, its leaf's number and the rank of its split.
  // There is about one node for every nine particles, and there are the interaction lists.
  const std::size_t particle = format.particle_quads() * sizeof(Quad);
  const std::size_t arrays = 2 * format.key_quads() * sizeof(Quad) + particle + 4 + 4 + 2;
  const std::size_t nodes = (NODE_BYTES + format.record_quads() * sizeof(Quad)) / 9;
  const auto near_lists = static_cast<std::size_t>(format.plain() ? 0 : 40 * std::pow(1e-3 / accuracy, 0.2));
  const std::size_t alone = own * (arrays + nodes + 8 + format.bands() + near_lists) * 17 / 16;
  if (own == 0 || own == count) return alone;
  // The particles of the locally essential tree lie within some leaves' widths of the domain's surface, and
  // are held three times: to send, as received and in the tree. Growing the tree needs room for a second copy
  // of its moments, and moving a border needs room for the rows on their way.
  const double surface = std::pow(static_cast<double>(own), 2.0 / 3) * std::pow(1e-3 / accuracy, 0.15);
  const std::size_t essential = std::min(static_cast<std::size_t>(100 * surface), count - own);
  return alone + own * (nodes + 24) + 3 * essential * (particle + nodes) + count / 8;
}

class TreeSolver final : public Solver {
 public:
  [[nodiscard]] std::unique_ptr<ForceEvaluator> make_evaluator(const Device& device, const Gravity& gravity,
                                                               KernelForm form) const override {
    return std::make_unique<TreeEvaluator>(device, gravity, form);
  }

  [[nodiscard]] SolverMemory memory(const SolverLoad& load) const override {
    const Parameters& parameters = load.parameters;
    const TreeFormat format(expansions_for(parameters.accuracy, parameters.box.periodic(),
                                           parameters.kernel == SofteningKernel::spline),
                            load.softening_levels, load.extended,
                            parameters.kernel == SofteningKernel::spline);
    // The largest buffer holds either the moments or the sorted particles.
    const std::size_t widest =
        std::max(format.record_quads() * sizeof(Quad) / 9, format.particle_quads() * sizeof(Quad));
    return {.device = tree_scratch_bytes(load.count, load.own_count, parameters.accuracy, format),
            .largest_buffer = load.own_count * widest * 9 / 8};
  }

  [[nodiscard]] double rounding_allowance() const override { return 2e-3; }

  [[nodiscard]] std::optional<std::uint64_t> calibration_interval(const Gravity& gravity) const override {
    return gravity.periodic ? box_calibration_steps : calibration_steps;
  }

  [[nodiscard]] std::optional<double> calibrate(const Gravity& gravity, std::optional<double> last,
                                                const CalibrationTrial& trial) const override {
    return polyglow::calibrate(gravity.accuracy, last.value_or(usual_tolerance_scale), trial);
  }
};

}  // namespace

const Solver& tree_solver() {
  static const TreeSolver solver;
  return solver;
}

}  // namespace polyglow
