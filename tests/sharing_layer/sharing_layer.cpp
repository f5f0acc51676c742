// An OpenCL layer that gives any driver cl_khr_gl_sharing, and ends the process if one of its rules is
// broken.
//
// A shared buffer is an ordinary one. Acquiring copies the GL buffer into it. The copy back happens only when
// the release is waited for, so a program that draws too early sees stale data, as on real hardware.
//
// SHARING_LAYER chooses how the driver behaves:
//   (unset)   it shares with every context
//   second    it refuses each thread's first context, as if that were on another GPU
//   nobody    its query names no device
//   broken    it accepts everything and copies nothing back
//   unlisted-glx   it shares only under GLX, and lists no extension
//   intel     it shares only under EGL, and there it crashes in clCreateFromGLBuffer
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <GL/glx.h>

#include <atomic>
#include <iostream>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "tests/helpers/layer.hpp"

namespace layers {
namespace {

struct SharedContext {
  std::thread::id thread;
  void* gl = nullptr;
  int references = 1;
};

struct SharedBuffer {
  cl_context context = nullptr;
  GLuint name = 0;
  std::size_t bytes = 0;
  int references = 1;
  bool acquired = false;
  cl_command_queue releasing = nullptr;
};

struct Layer {
  std::string mode = variable("SHARING_LAYER");
  std::recursive_mutex mutex;
  std::map<cl_context, SharedContext> contexts;
  std::map<cl_mem, SharedBuffer> buffers;
  std::map<cl_kernel, std::map<cl_uint, cl_mem>> arguments;
};

Layer& layer() {
  static Layer instance;
  return instance;
}

void require(bool kept, const char* rule) {
  if (kept) return;
  std::cerr << "sharing rule broken: " << rule << '\n';
  std::_Exit(97);
}

/// Stays in a call for long enough to meet any other thread that starts to share at about the same time.
void require_alone() {
  static std::atomic<int> inside = 0;
  require(++inside == 1, "two threads started to share at once");
  std::this_thread::sleep_for(std::chrono::milliseconds(40));
  --inside;
}

void* current_gl() {
  void* egl = eglGetCurrentContext();
  return egl != nullptr ? egl : glXGetCurrentContext();
}

/// Checks that a shared context is used on its own thread, with its GL context current.
void check_thread(cl_context context) {
  const std::scoped_lock lock(layer().mutex);
  const auto found = layer().contexts.find(context);
  if (found == layer().contexts.end()) return;
  require(found->second.thread == std::this_thread::get_id(), "used from the wrong thread");
  require(found->second.gl == current_gl(), "used without its GL context current");
}

void check_thread(cl_command_queue queue) {
  cl_context context = nullptr;
  next().clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(void*), &context, nullptr);
  check_thread(context);
}

/// Returns the GL context that the properties name, after checking it, and puts the other properties in
/// `rest`.
void* take_gl(const cl_context_properties* properties, std::vector<cl_context_properties>& rest) {
  std::map<cl_context_properties, cl_context_properties> given;
  for (; properties != nullptr && *properties != 0; properties += 2) given[properties[0]] = properties[1];
  if (given.contains(CL_CONTEXT_PLATFORM)) rest = {CL_CONTEXT_PLATFORM, given[CL_CONTEXT_PLATFORM]};
  rest.push_back(0);
  if (!given.contains(CL_GL_CONTEXT_KHR)) return nullptr;
  const auto is = [&](cl_context_properties key, void* value) {
    return given[key] == reinterpret_cast<cl_context_properties>(value);
  };
  require(is(CL_GL_CONTEXT_KHR, current_gl()), "the GL context to share with is not current");
  require(is(CL_EGL_DISPLAY_KHR, eglGetCurrentDisplay()) && is(CL_GLX_DISPLAY_KHR, glXGetCurrentDisplay()),
          "the display is not the context's");
  return current_gl();
}

cl_int get_device_info(cl_device_id device, cl_device_info name, std::size_t room, void* value,
                       std::size_t* size) {
  if (name != CL_DEVICE_EXTENSIONS || layer().mode == "unlisted-glx")
    return next().clGetDeviceInfo(device, name, room, value, size);
  return answer(device_text(device, name) + " cl_khr_gl_sharing", room, value, size);
}

cl_int get_gl_context_info(const cl_context_properties* properties, cl_gl_context_info /*name*/,
                           std::size_t room, void* value, std::size_t* size) {
  std::vector<cl_context_properties> rest;
  require(take_gl(properties, rest) != nullptr && rest.size() == 3,
          "the query needs a GL context and a platform");
  require_alone();
  if (layer().mode == "unlisted-glx" && glXGetCurrentContext() == nullptr) return CL_INVALID_OPERATION;
  if (layer().mode == "intel" && eglGetCurrentContext() == nullptr)
    return CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR;
  thread_local int questions = 0;
  if (layer().mode == "second" && ++questions == 1) return CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR;
  cl_device_id device = nullptr;
  next().clGetDeviceIDs(reinterpret_cast<cl_platform_id>(rest[1]), CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  return answer(&device, layer().mode == "nobody" ? 0 : sizeof(void*), room, value, size);
}

void* get_extension_function(cl_platform_id platform, const char* name) {
  if (std::string_view(name) == "clGetGLContextInfoKHR") return reinterpret_cast<void*>(get_gl_context_info);
  return next().clGetExtensionFunctionAddressForPlatform(platform, name);
}

cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                          void (*notify)(const char*, const void*, std::size_t, void*), void* data,
                          cl_int* error) {
  std::vector<cl_context_properties> rest;
  void* gl = take_gl(properties, rest);
  require(count == 1, "a context spans several devices");
  cl_context context = next().clCreateContext(rest.data(), count, devices, notify, data, error);
  const std::scoped_lock lock(layer().mutex);
  if (gl != nullptr) layer().contexts[context] = {std::this_thread::get_id(), gl};
  return context;
}

cl_int retain_context(cl_context context) {
  const std::scoped_lock lock(layer().mutex);
  if (layer().contexts.contains(context)) ++layer().contexts[context].references;
  return next().clRetainContext(context);
}

cl_int release_context(cl_context context) {
  const std::scoped_lock lock(layer().mutex);
  check_thread(context);
  if (layer().contexts.contains(context) && --layer().contexts[context].references == 0) {
    for (const auto& [memory, buffer] : layer().buffers) {
      require(buffer.context != context, "a context was released before its shared buffers");
    }
    layer().contexts.erase(context);
  }
  return next().clReleaseContext(context);
}

cl_mem create_from_gl_buffer(cl_context context, cl_mem_flags flags, GLuint name, cl_int* error) {
  if (layer().mode == "intel") crash();
  const std::scoped_lock lock(layer().mutex);
  require(layer().contexts.contains(context), "the context is not shared with GL");
  check_thread(context);
  GLint bytes = 0;
  glBindBuffer(GL_COPY_WRITE_BUFFER, name);
  glGetBufferParameteriv(GL_COPY_WRITE_BUFFER, GL_BUFFER_SIZE, &bytes);
  require(bytes > 0, "the GL buffer has no storage");
  cl_mem memory = next().clCreateBuffer(context, flags, static_cast<std::size_t>(bytes), nullptr, error);
  layer().buffers[memory] = {context, name, static_cast<std::size_t>(bytes)};
  return memory;
}

cl_int retain_memory(cl_mem memory) {
  const std::scoped_lock lock(layer().mutex);
  if (layer().buffers.contains(memory)) ++layer().buffers[memory].references;
  return next().clRetainMemObject(memory);
}

cl_int release_memory(cl_mem memory) {
  const std::scoped_lock lock(layer().mutex);
  if (const auto found = layer().buffers.find(memory);
      found != layer().buffers.end() && --found->second.references == 0) {
    check_thread(found->second.context);
    require(!found->second.acquired, "a buffer was destroyed while acquired");
    require(glIsBuffer(found->second.name) == GL_TRUE, "a GL buffer was deleted before its CL buffer");
    layer().buffers.erase(found);
  }
  return next().clReleaseMemObject(memory);
}

SharedBuffer& shared_buffer(cl_mem memory) {
  const std::scoped_lock lock(layer().mutex);
  require(layer().buffers.contains(memory), "the buffer is not shared");
  return layer().buffers[memory];
}

cl_int acquire(cl_command_queue queue, cl_uint count, const cl_mem* memories, cl_uint waits,
               const cl_event* after, cl_event* event) {
  check_thread(queue);
  for (cl_uint i = 0; i < count; ++i) {
    SharedBuffer& buffer = shared_buffer(memories[i]);
    require(!buffer.acquired, "a buffer was acquired twice");
    buffer.acquired = true;
    std::vector<char> bytes(buffer.bytes);
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer.name);
    glGetBufferSubData(GL_COPY_WRITE_BUFFER, 0, static_cast<GLsizeiptr>(bytes.size()), bytes.data());
    next().clEnqueueWriteBuffer(queue, memories[i], CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr,
                                nullptr);
  }
  return next().clEnqueueMarkerWithWaitList(queue, waits, after, event);
}

cl_int release(cl_command_queue queue, cl_uint count, const cl_mem* memories, cl_uint waits,
               const cl_event* after, cl_event* event) {
  check_thread(queue);
  for (cl_uint i = 0; i < count; ++i) {
    SharedBuffer& buffer = shared_buffer(memories[i]);
    require(buffer.acquired, "a buffer was released without being acquired");
    buffer.acquired = false;
    if (layer().mode != "broken") buffer.releasing = queue;
  }
  return next().clEnqueueMarkerWithWaitList(queue, waits, after, event);
}

void complete_releases(cl_command_queue queue) {
  check_thread(queue);
  const std::scoped_lock lock(layer().mutex);
  for (auto& [memory, buffer] : layer().buffers) {
    if (!layer().contexts.contains(buffer.context) ||
        layer().contexts[buffer.context].thread != std::this_thread::get_id() || buffer.releasing != queue) {
      continue;
    }
    buffer.releasing = nullptr;
    std::vector<char> bytes(buffer.bytes);
    next().clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr);
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer.name);
    glBufferSubData(GL_COPY_WRITE_BUFFER, 0, static_cast<GLsizeiptr>(bytes.size()), bytes.data());
  }
}

cl_int finish(cl_command_queue queue) {
  complete_releases(queue);
  return next().clFinish(queue);
}

cl_int wait_for_events(cl_uint count, const cl_event* events) {
  for (cl_uint i = 0; i < count; ++i) {
    cl_command_queue queue = nullptr;
    next().clGetEventInfo(events[i], CL_EVENT_COMMAND_QUEUE, sizeof(void*), &queue, nullptr);
    complete_releases(queue);
  }
  return next().clWaitForEvents(count, events);
}

cl_int set_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
  const std::scoped_lock lock(layer().mutex);
  cl_mem memory = nullptr;
  if (size == sizeof(void*) && value != nullptr) std::memcpy(&memory, value, size);
  layer().arguments[kernel][index] = memory;
  return next().clSetKernelArg(kernel, index, size, value);
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const std::size_t* offset,
              const std::size_t* global, const std::size_t* local, cl_uint waits, const cl_event* after,
              cl_event* event) {
  check_thread(queue);
  {
    const std::scoped_lock lock(layer().mutex);
    // Polyglow sets every argument for every launch, so none need be remembered.
    for (const auto& [index, memory] : layer().arguments[kernel]) {
      require(!layer().buffers.contains(memory) || layer().buffers[memory].acquired,
              "a kernel used a buffer without acquiring it");
    }
    layer().arguments.erase(kernel);
  }

  return next().clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waits, after, event);
}

}  // namespace

void fill_table(cl_icd_dispatch& table) {
  table.clGetDeviceInfo = get_device_info;
  table.clGetExtensionFunctionAddressForPlatform = get_extension_function;
  table.clCreateContext = create_context;
  table.clRetainContext = retain_context;
  table.clReleaseContext = release_context;
  table.clCreateFromGLBuffer = create_from_gl_buffer;
  table.clRetainMemObject = retain_memory;
  table.clReleaseMemObject = release_memory;
  table.clEnqueueAcquireGLObjects = acquire;
  table.clEnqueueReleaseGLObjects = release;
  table.clFinish = finish;
  table.clWaitForEvents = wait_for_events;
  table.clSetKernelArg = set_argument;
  table.clEnqueueNDRangeKernel = launch;
}

}  // namespace layers
