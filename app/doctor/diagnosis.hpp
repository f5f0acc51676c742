#pragma once

#include "app/doctor/system_check.hpp"

namespace polyglow {

/// A problem that the doctor found, and what to do about it.
struct Finding {
  std::string_view code;  ///< docs/troubleshooting.md lists the codes.
  std::string what;
  std::string mend;
};

/// Draws conclusions from the results of the trials. It runs nothing itself.
std::vector<Finding> diagnose(const SystemCheck& check);

}  // namespace polyglow
