#pragma once

#include <stdexcept>

namespace polyglow {

/// The user's file or option is at fault. The message gives the cause and the mend.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace polyglow
