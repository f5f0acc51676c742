#pragma once

#include <string>

#include "compute/model/input_error.hpp"

namespace polyglow {

/// The message of the error that `action` throws, or a note that it threw none.
template <typename Error = InputError, typename Action>
std::string complaint(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(no error)";
}

}  // namespace polyglow
