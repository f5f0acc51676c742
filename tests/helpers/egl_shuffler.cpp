// A library for LD_PRELOAD that makes EGL list several GPUs, all of which are really its first device.
//
// EGL_SHUFFLER=312 lists three, with the UUIDs of disguise_layer.cpp in that order. Opening one prints its
// number. With EGL_SHUFFLER_BY=address they have no UUIDs, but DRM nodes on that layer's PCI buses.
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>

#include <array>
#include <cstring>
#include <iostream>

namespace {

/// Returns the value of EGL_SHUFFLER. A device's handle is a pointer to its digit in this string.
std::string& digits() {
  static std::string text = [] {
    const char* order = std::getenv("EGL_SHUFFLER");
    return order != nullptr ? order : "";
  }();
  return text;
}

int number_of(void* device) {
  return *static_cast<const char*>(device) - '0';
}

EGLBoolean query_devices(EGLint room, EGLDeviceEXT* devices, EGLint* count) {
  *count = static_cast<EGLint>(digits().size());
  for (EGLint i = 0; i < std::min(room, *count); ++i) devices[i] = digits().data() + i;
  return EGL_TRUE;
}

const char* query_string(EGLDeviceEXT device, EGLint name) {
  static constexpr std::array nodes{"/dev/dri/shuffled1", "/dev/dri/shuffled2", "/dev/dri/shuffled3"};
  if (name == EGL_DRM_DEVICE_FILE_EXT) return nodes.at(static_cast<std::size_t>(number_of(device) - 1));
  return std::getenv("EGL_SHUFFLER_BY") != nullptr ? "EGL_EXT_device_drm" : "EGL_EXT_device_persistent_id";
}

EGLBoolean query_uuid(EGLDeviceEXT device, EGLint /*name*/, EGLint room, void* uuid, EGLint* size) {
  std::memset(uuid, number_of(device), static_cast<std::size_t>(room));
  *size = room;
  return EGL_TRUE;
}

template <typename Function>
Function* real(Function* /*own*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

char* own_realpath(const char* path, char* resolved) asm("realpath");

/// Resolves the path of a made-up DRM node to its PCI device, and any other path as usual.
[[gnu::visibility("default")]] char* own_realpath(const char* path, char* resolved) {
  constexpr std::string_view start = "/sys/class/drm/shuffled";
  if (resolved != nullptr || !std::string_view(path).starts_with(start))
    return real(own_realpath, "realpath")(path, resolved);
  return strdup((std::string("/sys/devices/0000:0") + path[start.size()] + ":00.0").c_str());
}

__eglMustCastToProperFunctionPointerType eglGetProcAddress(const char* procname) {
  const auto as_result = [](auto* function) {
    return reinterpret_cast<__eglMustCastToProperFunctionPointerType>(function);
  };
  const std::string_view name = procname;
  if (name == "eglQueryDevicesEXT") return as_result(query_devices);
  if (name == "eglQueryDeviceStringEXT") return as_result(query_string);
  return name == "eglQueryDeviceBinaryEXT" ? as_result(query_uuid)
                                           : real(eglGetProcAddress, "eglGetProcAddress")(procname);
}

EGLDisplay eglGetPlatformDisplay(EGLenum platform, void* native_display, const EGLAttrib* attrib_list) {
  std::cerr << "opened EGL device " + std::to_string(number_of(native_display)) + "\n";
  EGLDeviceEXT device = nullptr;
  EGLint count = 0;
  reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(
      real(eglGetProcAddress, "eglGetProcAddress")("eglQueryDevicesEXT"))(1, &device, &count);
  return real(eglGetPlatformDisplay, "eglGetPlatformDisplay")(platform, device, attrib_list);
}
