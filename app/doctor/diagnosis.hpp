#pragma once

#include "app/doctor/examination.hpp"

namespace polyglow {

struct Finding {
  std::string_view code;  ///< docs/troubleshooting.md lists them.
  std::string what;
  std::string mend;
};

std::vector<Finding> diagnose(const Examination& examination);

}  // namespace polyglow
