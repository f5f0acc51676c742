#pragma once

#include <span>

#include "compute/device/launch/kernel_form.hpp"
#include "compute/model/parameters.hpp"

namespace polyglow {

/// Sums the forces of all the particles directly on device 0, but only for the given rows. The other rows get
/// no force.
std::vector<Force> sampled_sum(const Particles& particles, const Parameters& parameters,
                               std::span<const std::size_t> rows, KernelForm form);

}  // namespace polyglow
