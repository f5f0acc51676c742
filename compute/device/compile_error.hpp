#pragma once

#include <stdexcept>
#include <string>

namespace polyglow {

/// Thrown when a working compiler refuses the source, as opposed to a failure of the driver.
class CompileError : public std::runtime_error {
 public:
  CompileError(const std::string& message, const std::string& log) : std::runtime_error(message), log_(log) {}

  [[nodiscard]] std::string log() const { return log_.what(); }

 private:
  std::runtime_error log_;  ///< Unlike a string, it is copied without throwing.
};

}  // namespace polyglow
