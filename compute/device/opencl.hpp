// The one place that includes and configures Khronos's C++ bindings.
#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

namespace polyglow {

/// A message with the call that failed, the name and number of its error, and advice where there is any.
std::string describe(const cl::Error& error);

/// Whether an event's command has ended. One that failed has ended too, and the next wait reports it.
bool has_ended(const cl::Event& event);
/// The same for a transfer, but it throws if that failed.
bool has_succeeded(const cl::Event& event);

/// Waits for all of a queue's commands. Rusticl 22's own clFinish does not wait for those already flushed.
void drain(const cl::CommandQueue& queue);
/// Waits in the same way but ignores errors, for use in destructors.
void drain_quietly(const cl::CommandQueue& queue) noexcept;

}  // namespace polyglow
