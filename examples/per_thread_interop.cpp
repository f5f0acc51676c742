// One thread, one OpenGL context and one OpenCL context for each device. docs/interop.md explains it.
//
// Each worker moves its own ring of particles in a vertex buffer, and draws them into a texture. The main
// thread adds the textures up in a window.
//
//   g++ -std=c++20 per_thread_interop.cpp -lOpenCL -lglfw -lGL -lX11 -o per_thread_interop
//   ./per_thread_interop [FRAMES [DEVICE...]]       by default, every device until the window is closed
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define GL_GLEXT_PROTOTYPES
#define GLFW_INCLUDE_NONE
#include <CL/opencl.hpp>
#include <atomic>
#include <barrier>
#include <cmath>
#include <iostream>
#include <mutex>
#include <syncstream>
#include <thread>

// Last, since X11's macros break OpenCL's header.
#include <GL/glx.h>
#include <GLFW/glfw3.h>

namespace {

constexpr int side = 512;
constexpr std::size_t particles = 16384;

constexpr const char* kernel_source = R"(
  kernel void orbit(global float2* positions, float inner_radius, float time) {
    const uint i = get_global_id(0);
    const float radius = inner_radius + 0.12f * i / get_global_size(0);
    const float angle = 2.39996f * i + time / (radius * sqrt(radius));
    positions[i] = radius * (float2)(cos(angle), sin(angle));
  })";

/// The positions are aligned to a page, so that a driver can use them in place.
struct alignas(4096) Positions {
  std::array<cl_float2, particles> xy;
};

/// What a worker lends the main thread: names of GL objects that the share group has in common.
struct Layer {
  GLuint texture = 0;
  GLsync drawn = nullptr;
};

/// Everything that the threads share. They wait at the barrier twice in each frame, and nothing else orders
/// their use of it.
struct SharedState {
  Display* display;
  GLXContext window_context;
  std::vector<Layer> layers;
  std::barrier<> barrier;
  GLsync shown = nullptr;  ///< It is signalled after the main thread's last use of the layers.
  bool closing = false;
  std::atomic<bool> failed = false;
};

void require(bool holds, const char* message) {
  if (!holds) throw std::runtime_error(message);
}

std::string current_error() {
  try {
    throw;
  } catch (const cl::Error& error) {
    return std::string(error.what()) + " failed with " + std::to_string(error.err());
  } catch (const std::exception& error) {
    return error.what();
  }
}

/// Replaces a fence with a new one. Another context may wait for a fence only once it has been flushed.
void renew_fence(GLsync& fence) {
  glDeleteSync(fence);
  fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
  glFlush();
}

/// A context in the window's share group, current on the thread that makes it.
class GlContext {
 public:
  explicit GlContext(const SharedState& state) : display_(state.display) {
    constexpr std::array<int, 3> wanted{GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, None};
    constexpr std::array<int, 5> size{GLX_PBUFFER_WIDTH, 1, GLX_PBUFFER_HEIGHT, 1, None};
    int count = 0;
    const std::unique_ptr<GLXFBConfig, decltype(&XFree)> configs(
        glXChooseFBConfig(display_, DefaultScreen(display_), wanted.data(), &count), XFree);
    require(count > 0, "GLX has no pbuffers");
    context_ = glXCreateNewContext(display_, *configs, GLX_RGBA_TYPE, state.window_context, True);
    surface_ = glXCreatePbuffer(display_, *configs, size.data());
    require(glXMakeContextCurrent(display_, surface_, surface_, context_) == True, "GLX gives no context");
  }
  GlContext(const GlContext&) = delete;
  GlContext& operator=(const GlContext&) = delete;
  ~GlContext() {
    glXMakeContextCurrent(display_, None, None, nullptr);
    glXDestroyContext(display_, context_);
    glXDestroyPbuffer(display_, surface_);
  }

 private:
  Display* display_;
  GLXContext context_ = nullptr;
  GLXPbuffer surface_ = None;
};

/// Returns a context on this one device that is shared with the current GL context, or a null one.
cl::Context try_sharing(const cl::Device& device) {
  // A driver that lists neither extension may crash in the query. NVIDIA's may list only the second.
  const std::string extensions = device.getInfo<CL_DEVICE_EXTENSIONS>();
  if (extensions.find("cl_khr_gl_sharing") == std::string::npos &&
      extensions.find("cl_khr_gl_event") == std::string::npos)
    return {};
  cl_platform_id platform = nullptr;
  device.getInfo(CL_DEVICE_PLATFORM, &platform);
  const std::array<cl_context_properties, 7> properties{
      CL_GL_CONTEXT_KHR,
      reinterpret_cast<cl_context_properties>(glXGetCurrentContext()),
      CL_GLX_DISPLAY_KHR,
      reinterpret_cast<cl_context_properties>(glXGetCurrentDisplay()),
      CL_CONTEXT_PLATFORM,
      reinterpret_cast<cl_context_properties>(platform),
      0};
  const auto ask = reinterpret_cast<decltype(&clGetGLContextInfoKHR)>(
      clGetExtensionFunctionAddressForPlatform(platform, "clGetGLContextInfoKHR"));
  // Only the GPU that the GL context runs on can share. "No device" is a success with a size of 0.
  void* named = nullptr;
  std::size_t size = 0;
  if (ask == nullptr ||
      ask(properties.data(), CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR, sizeof named, &named, &size) !=
          CL_SUCCESS ||
      size == 0 || named != device())
    return {};
  return cl::Context(clCreateContext(properties.data(), 1, &device(), nullptr, nullptr, nullptr));
}

/// Everything that belongs to one device. It is made, used and destroyed on one thread. The members are
/// declared so that CL memory is destroyed first, then the CL context, and the GL context last.
class Worker {
 public:
  Worker(const cl::Device& device, std::size_t number, SharedState& state)
      : gl_(state),
        layer_(state.layers[number]),
        number_(number),
        context_(try_sharing(device)),
        shared_(context_() != nullptr) {
    if (!shared_) context_ = cl::Context(device);
    queue_ = cl::CommandQueue(context_, device);
    const cl::Program program(context_, kernel_source);
    program.build();
    orbit_ = cl::Kernel(program, "orbit");

    // The buffer needs its storage before OpenCL wraps it.
    glGenBuffers(1, &vertices_);
    glBindBuffer(GL_ARRAY_BUFFER, vertices_);
    glBufferData(GL_ARRAY_BUFFER, sizeof(Positions), nullptr, GL_DYNAMIC_DRAW);
    glFinish();
    positions_ = shared_ ? cl::BufferGL(context_, CL_MEM_WRITE_ONLY, vertices_)
                         : cl::Buffer(context_, CL_MEM_WRITE_ONLY | CL_MEM_USE_HOST_PTR, sizeof(Positions),
                                      host_.get());

    // Textures belong to the share group, but framebuffers to one context.
    GLuint framebuffer = 0;
    glGenTextures(1, &layer_.texture);
    glBindTexture(GL_TEXTURE_2D, layer_.texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, layer_.texture, 0);
    std::osyncstream(std::cout) << device.getInfo<CL_DEVICE_NAME>() << ": " << (shared_ ? "shared" : "mapped")
                                << " buffer\n";
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { clFinish(queue_()); }

  static float inner_radius(std::size_t number) { return 0.2F + 0.16F * static_cast<float>(number % 5); }

  void move(float time) {
    orbit_.setArg(0, positions_);
    orbit_.setArg(1, inner_radius(number_));
    orbit_.setArg(2, time);
    if (shared_) {
      // Each API finishes with the buffer before the other starts. A flush is not enough.
      const std::vector<cl::Memory> objects{positions_};
      glFinish();
      queue_.enqueueAcquireGLObjects(&objects);
      queue_.enqueueNDRangeKernel(orbit_, cl::NullRange, particles);
      queue_.enqueueReleaseGLObjects(&objects);
      queue_.finish();
    } else {
      // host_ holds the results only between these two calls.
      queue_.enqueueNDRangeKernel(orbit_, cl::NullRange, particles);
      void* view = queue_.enqueueMapBuffer(positions_, CL_TRUE, CL_MAP_READ, 0, sizeof(Positions));
      glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof(Positions), view);
      queue_.enqueueUnmapMemObject(positions_, view);
    }
  }

  void draw(GLsync shown) {
    if (shown != nullptr) glWaitSync(shown, 0, GL_TIMEOUT_IGNORED);
    glViewport(0, 0, side, side);
    glClear(GL_COLOR_BUFFER_BIT);
    glColor3f(number_ % 2 == 0 ? 0.3F : 1, 0.6F, number_ % 2 == 0 ? 1 : 0.25F);
    glEnableClientState(GL_VERTEX_ARRAY);
    glVertexPointer(2, GL_FLOAT, 0, nullptr);
    glDrawArrays(GL_POINTS, 0, particles);
    renew_fence(layer_.drawn);
  }

 private:
  GlContext gl_;
  Layer& layer_;
  std::size_t number_;
  cl::Context context_;
  bool shared_;
  cl::CommandQueue queue_;
  GLuint vertices_ = 0;  ///< It is deleted with the share group.
  std::unique_ptr<Positions> host_ = std::make_unique<Positions>();
  cl::Buffer positions_;
  cl::Kernel orbit_;
};

void work(const cl::Device& device, std::size_t number, SharedState& state) try {
  // NVIDIA's driver can crash if two threads start to share at once.
  static std::mutex starting;
  std::unique_lock turn(starting);
  Worker worker(device, number, state);
  turn.unlock();
  for (int frame = 0; !state.closing; ++frame) {
    worker.move(0.002F * static_cast<float>(frame));
    worker.draw(state.shown);
    state.barrier.arrive_and_wait();  // The layers are the main thread's...
    state.barrier.arrive_and_wait();  // ...and now the workers' again.
  }
} catch (const std::exception&) {
  std::osyncstream(std::cerr) << "worker " << number << ": " << current_error() << '\n';
  state.failed = true;
  // The other threads must not wait for this one.
  state.barrier.arrive_and_drop();
}

void add_layers(const SharedState& state) {
  glClear(GL_COLOR_BUFFER_BIT);
  glEnable(GL_TEXTURE_2D);
  glEnable(GL_BLEND);
  glBlendFunc(GL_ONE, GL_ONE);
  for (const Layer& layer : state.layers) {
    glWaitSync(layer.drawn, 0, GL_TIMEOUT_IGNORED);
    glBindTexture(GL_TEXTURE_2D, layer.texture);
    glBegin(GL_TRIANGLE_STRIP);
    for (const auto& [x, y] : {std::pair{0, 0}, {1, 0}, {0, 1}, {1, 1}}) {
      glTexCoord2i(x, y);
      glVertex2i(2 * x - 1, 2 * y - 1);
    }
    glEnd();
  }
}

/// Looks for light on each worker's ring, since some drivers offer sharing that does nothing.
bool shows_every_ring(std::size_t workers) {
  std::array<GLint, 4> viewport{};
  glGetIntegerv(GL_VIEWPORT, viewport.data());
  for (std::size_t number = 0; number < workers; ++number) {
    const auto x =
        static_cast<int>((1 + Worker::inner_radius(number) + 0.04F) * static_cast<float>(viewport[2]) / 2);
    std::array<GLuint, 64> pixels{};
    glReadPixels(x, viewport[3] / 2, 8, 8, GL_RGBA, GL_UNSIGNED_INT_8_8_8_8_REV, pixels.data());
    if (std::all_of(pixels.begin(), pixels.end(), [](GLuint pixel) { return (pixel & 0xffffffU) == 0; }))
      return false;
  }
  return true;
}

std::vector<cl::Device> choose_devices(const std::vector<std::string>& indices) {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<cl::Device> all;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> own;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &own);
    all.insert(all.end(), own.begin(), own.end());
  }
  require(!all.empty(), "there is no OpenCL device");
  std::vector<cl::Device> chosen;
  for (const std::string& index : indices) {
    require(std::stoul(index) < all.size(), "there is no such device");
    chosen.push_back(all[std::stoul(index)]);
  }
  return chosen.empty() ? all : chosen;
}

/// Returns the number of frames shown.
long show(GLFWwindow* window, const std::vector<cl::Device>& devices, long most_frames) {
  SharedState state{glXGetCurrentDisplay(), glXGetCurrentContext(), std::vector<Layer>(devices.size()),
                    std::barrier(std::ssize(devices) + 1)};
  std::vector<std::jthread> threads(devices.size());
  for (std::size_t number = 0; number < devices.size(); ++number)
    threads[number] = std::jthread(work, devices[number], number, std::ref(state));
  long frames = 0;
  while (!state.closing) {
    state.barrier.arrive_and_wait();
    if (!state.failed) add_layers(state);
    if (frames == 0 && !state.failed && !shows_every_ring(devices.size())) state.failed = true;
    renew_fence(state.shown);
    state.closing = ++frames == most_frames || state.failed || glfwWindowShouldClose(window) == GLFW_TRUE;
    state.barrier.arrive_and_wait();
    glfwSwapBuffers(window);
    glfwPollEvents();
  }
  require(!state.failed, "a worker's particles did not reach the window");
  return frames;
}

}  // namespace

int main(int argc, char** argv) try {
  // Some drivers share only if OpenCL was loaded before any GL context existed.
  const std::vector<cl::Device> devices = choose_devices({argv + std::min(argc, 2), argv + argc});
  XInitThreads();
  require(glfwInit() == GLFW_TRUE, "there is no display");
  glfwWindowHint(GLFW_RESIZABLE, GLFW_FALSE);
  GLFWwindow* window = glfwCreateWindow(side, side, "One thread for each device", nullptr, nullptr);
  require(window != nullptr, "there is no OpenGL window");
  glfwMakeContextCurrent(window);
  require(glXGetCurrentContext() != nullptr, "this example needs X11 or XWayland");
  const long frames = show(window, devices, argc > 1 ? std::stol(argv[1]) : 0);
  std::cout << frames << " frames\n";
  glfwTerminate();
  return 0;
} catch (const std::exception&) {
  std::cerr << current_error() << '\n';
  return 1;
}
