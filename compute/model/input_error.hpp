#pragma once

#include <stdexcept>

namespace polyglow {

/// The user's file or option is at fault. The message gives the cause and the remedy, and names any option
/// through compute/model/option_name.hpp.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace polyglow
