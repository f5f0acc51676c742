#include "compute/device/opencl.hpp"

#include <fmt/format.h>

namespace polyglow {
namespace {

struct KnownError {
  cl_int code;
  const char* name;
  const char* advice = "";
};

constexpr const char* use_less = "; use fewer particles, a smaller picture or another device";

constexpr std::array known_errors{
    KnownError{CL_DEVICE_NOT_AVAILABLE, "CL_DEVICE_NOT_AVAILABLE", "; another program may hold the device"},
    KnownError{CL_MEM_OBJECT_ALLOCATION_FAILURE, "CL_MEM_OBJECT_ALLOCATION_FAILURE", use_less},
    KnownError{CL_OUT_OF_RESOURCES, "CL_OUT_OF_RESOURCES", use_less},
    KnownError{CL_OUT_OF_HOST_MEMORY, "CL_OUT_OF_HOST_MEMORY", use_less},
    KnownError{CL_INVALID_BUFFER_SIZE, "CL_INVALID_BUFFER_SIZE", use_less},
    KnownError{CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST"},
    KnownError{CL_BUILD_PROGRAM_FAILURE, "CL_BUILD_PROGRAM_FAILURE"},
    KnownError{CL_MAP_FAILURE, "CL_MAP_FAILURE"},
    KnownError{CL_INVALID_MEM_OBJECT, "CL_INVALID_MEM_OBJECT"},
    KnownError{CL_INVALID_VALUE, "CL_INVALID_VALUE"},
    KnownError{CL_INVALID_DEVICE, "CL_INVALID_DEVICE"},
    KnownError{CL_INVALID_CONTEXT, "CL_INVALID_CONTEXT"},
    KnownError{CL_INVALID_COMMAND_QUEUE, "CL_INVALID_COMMAND_QUEUE"},
    KnownError{CL_INVALID_WORK_GROUP_SIZE, "CL_INVALID_WORK_GROUP_SIZE"},
    KnownError{CL_INVALID_OPERATION, "CL_INVALID_OPERATION"},
    KnownError{CL_INVALID_GL_OBJECT, "CL_INVALID_GL_OBJECT"},
    KnownError{CL_INVALID_PROPERTY, "CL_INVALID_PROPERTY"},
    KnownError{CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR, "CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR"},
};

}  // namespace

std::string describe(const cl::Error& error) {
  for (const KnownError& known : known_errors) {
    if (known.code == error.err()) {
      return fmt::format("{} failed with {} ({}){}", error.what(), known.name, known.code, known.advice);
    }
  }
  return fmt::format("{} failed with error {}", error.what(), error.err());
}

bool has_ended(const cl::Event& event) {
  return event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() <= CL_COMPLETE;
}

bool has_succeeded(const cl::Event& event) {
  const cl_int status = event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
  if (status < CL_COMPLETE) throw cl::Error(status, "a transfer");
  return status == CL_COMPLETE;
}

void drain(const cl::CommandQueue& queue) {
  queue.enqueueMarkerWithWaitList();
  queue.finish();
}

void drain_quietly(const cl::CommandQueue& queue) noexcept {
  clEnqueueMarkerWithWaitList(queue(), 0, nullptr, nullptr);
  clFinish(queue());
}

}  // namespace polyglow
