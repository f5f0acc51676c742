#pragma once

#include <string>

namespace polyglow {

/// The cause of the exception being handled, with OpenCL's codes spelt out. Call it only in a catch block.
std::string current_failure();

}  // namespace polyglow
