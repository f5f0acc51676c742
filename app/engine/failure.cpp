#include "app/engine/failure.hpp"

#include "compute/device/opencl.hpp"

namespace polyglow {

std::string current_failure() {
  try {
    throw;
  } catch (const cl::Error& error) {
    return describe(error);
  } catch (const std::bad_alloc&) {
    return "out of memory; use fewer particles or a smaller picture";
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace polyglow
