// The one place that includes and configures Khronos's C++ bindings.
#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

namespace polyglow {

/// The call that failed, the name and number of its error, and the mend where one is known.
std::string describe(const cl::Error& error);

/// A command that failed has ended too, and the next wait reports it.
bool has_ended(const cl::Event& event);

/// Waits for all of a queue's commands. Rusticl 22's own clFinish does not wait for those already flushed.
void drain(const cl::CommandQueue& queue);
/// Likewise for destructors: it ignores errors.
void drain_quietly(const cl::CommandQueue& queue) noexcept;

}  // namespace polyglow
