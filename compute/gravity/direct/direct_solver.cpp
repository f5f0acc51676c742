#include "compute/gravity/direct/direct_solver.hpp"

#include "compute/gravity/direct/direct_evaluator.hpp"

namespace polyglow {
namespace {

class DirectSolver final : public Solver {
 public:
  [[nodiscard]] std::unique_ptr<ForceEvaluator> make_evaluator(const Device& device, const Gravity& gravity,
                                                               KernelForm form) const override {
    return std::make_unique<DirectEvaluator>(device, gravity, form);
  }

  [[nodiscard]] SolverMemory memory(const SolverLoad& load) const override {
    const std::size_t vector = row_bytes(Column::position, load.parameters.precision);
    const bool jerks = traits_of(load.parameters.integrator).jerks;
    // Beside other workers, it holds all the sources, and receives those that are not its own.
    const std::size_t sources = load.own_count == load.count ? 0 : (2 * load.count - load.own_count) * vector;
    // Every source may also need its velocity and softening, and the residues of its position and velocity.
    const std::size_t details =
        (jerks || load.softening_levels > 1 ? 1 : 0) + (load.extended ? (jerks ? 2 : 1) : 0);
    // The symmetric sum also needs every particle's last force.
    const bool symmetric = !load.tracers && SymmetricSum::suits(load.count, load.parameters);
    const std::size_t totals =
        symmetric ? SymmetricSum::scratch_bytes(load.count, load.own_count) + sources / 2 : 0;
    const std::size_t images = load.parameters.box.periodic() ? BOX_IMAGES * load.count : 0;
    return {.device = (1 + details) * images * vector + 3 * load.own_count * sizeof(cl_uint) + sources +
                      totals + details * load.count * vector +
                      DirectSum::scratch_bytes(std::max(load.count, images), load.parameters.precision) *
                          (jerks ? 2 : 1),
            .largest_buffer = std::max(load.count, images) * vector * (symmetric ? 2 : 1) * 9 / 8,
            .host_for_exchange = load.count * vector * (symmetric ? 2 : 1)};
  }

  [[nodiscard]] bool gathers_positions(const Gravity& gravity) const override {
    return DirectEvaluator::gathers_positions(gravity);
  }

  [[nodiscard]] double rounding_allowance() const override { return 3e-5; }
};

}  // namespace

const Solver& direct_solver() {
  static const DirectSolver solver;
  return solver;
}

}  // namespace polyglow
