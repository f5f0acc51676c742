#include "compute/device/interop/gl_sharing.hpp"

namespace polyglow {
namespace {

using ContextQuery = cl_int(CL_API_CALL*)(const cl_context_properties*, cl_gl_context_info, std::size_t,
                                          void*, std::size_t*);

}  // namespace

std::unique_ptr<Device> share_with_gl(const DeviceInfo& info, ProgramCache& programs,
                                      cl_context_properties display_kind, void* display, void* gl_context,
                                      const Monitor& monitor) {
  // Drivers without the extension can crash in the query, or exit when given a GL buffer.
  if (!info.gl_sharing) throw std::runtime_error("the driver lacks cl_khr_gl_sharing");
  cl_platform_id platform = nullptr;
  cl::Device(static_cast<cl_device_id>(info.handle)).getInfo(CL_DEVICE_PLATFORM, &platform);
  const auto query = reinterpret_cast<ContextQuery>(
      clGetExtensionFunctionAddressForPlatform(platform, "clGetGLContextInfoKHR"));
  if (query == nullptr) throw std::runtime_error("the driver lacks clGetGLContextInfoKHR");

  const std::vector<cl_context_properties> sharing{
      CL_GL_CONTEXT_KHR, reinterpret_cast<cl_context_properties>(gl_context), display_kind,
      reinterpret_cast<cl_context_properties>(display)};
  std::vector<cl_context_properties> properties = sharing;
  properties.insert(properties.end(),
                    {CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0});
  void* named = nullptr;
  std::size_t size = 0;
  monitor.heartbeat->beat("clGetGLContextInfoKHR");
  const cl_int status =
      query(properties.data(), CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR, sizeof named, &named, &size);
  monitor.heartbeat->returned();
  if (status != CL_SUCCESS) throw cl::Error(status, "clGetGLContextInfoKHR");
  if (size == 0)
    throw std::runtime_error(
        "clGetGLContextInfoKHR names no device, as if the GL context were on another device");
  if (named != info.handle)
    throw std::runtime_error("clGetGLContextInfoKHR says that the GL context is on another device");
  return std::make_unique<Device>(info, programs, sharing, monitor);
}

}  // namespace polyglow
