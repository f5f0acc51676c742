// What commands say about their input.
#pragma once

#include "app/setup/input.hpp"

namespace polyglow {

/// To standard error.
void print_notes(const std::string& name, const std::vector<std::string>& notes);

}  // namespace polyglow
