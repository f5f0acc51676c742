#include "compute/integrate/stepper.hpp"

#include "compute/integrate/block_steps.hpp"
#include "compute/integrate/few_bodies.hpp"
#include "compute/integrate/shared_steps.hpp"

namespace polyglow {

std::unique_ptr<Stepper> make_stepper(const Device& device, const Gravity& gravity,
                                      const std::optional<HostState>& bodies, Share share) {
  if (gravity.stepping == Stepping::shared) return std::make_unique<SharedSteps>();
  if (gravity.stepping == Stepping::blocks) return std::make_unique<BlockSteps>();
  return std::make_unique<FewBodies>(device, gravity, bodies.value(), share);
}

}  // namespace polyglow
