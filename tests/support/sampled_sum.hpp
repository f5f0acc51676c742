#pragma once

#include <span>

#include "compute/device/launch/kernel_form.hpp"
#include "compute/model/parameters.hpp"

namespace polyglow {

/// Device 0's direct sum over all the particles, at only some rows. The others get no force.
std::vector<Force> sampled_sum(const Particles& particles, const Parameters& parameters,
                               std::span<const std::size_t> rows, KernelForm form);

}  // namespace polyglow
