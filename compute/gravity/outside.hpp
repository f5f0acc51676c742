#pragma once

#include "compute/device/device.hpp"
#include "compute/model/units.hpp"

namespace polyglow {

/// The surroundings on one device, which outlives it: the table of kernels/outside.h, and the user's code.
class Outside {
 public:
  /// For a system of `count` particles.
  Outside(const Device& device, const Units& units, const Parameters& parameters, std::size_t count);

  [[nodiscard]] const cl::Buffer& table() const { return table_; }
  [[nodiscard]] bool empty() const { return surroundings_.empty(); }

  /// Builds a file that includes outside.h. Throws InputError, with the compiler's words, if the user's code
  /// is at fault.
  [[nodiscard]] cl::Program build(std::string_view file, std::string defines) const;

  /// Whether a force differs from its own in no more than the knobs' values.
  [[nodiscard]] bool has_code_of(const OwnForce& force) const;
  /// Takes those values.
  void turn_knobs(const OwnForce& force);

 private:
  void write_table();

  const Device& device_;
  Units units_;
  Precision precision_;
  double gravitational_constant_;
  Surroundings surroundings_;
  std::size_t count_;
  cl::Buffer table_;
};

}  // namespace polyglow
