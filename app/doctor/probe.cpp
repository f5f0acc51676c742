#include "app/doctor/probe.hpp"

#include <fmt/format.h>

#include <sstream>

#include "app/engine/failure.hpp"
#include "app/engine/workers/interop/path_trial.hpp"
#include "compute/comm/launcher.hpp"
#include "compute/device/monitor/stopwatch.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"
#include "platform/signals.hpp"
#include "platform/subprocess.hpp"
#include "platform/system.hpp"
#include "render/gl_objects.hpp"

namespace polyglow {
namespace {

// These prefixes mark the child's own lines, since drivers print to standard output too.
constexpr std::string_view call_mark = "polyglow calls ";
constexpr std::string_view result_mark = "polyglow found ";

void announce(std::string_view mark, std::string_view text) {
  fmt::print("\n{}{}\n", mark, text);
  static_cast<void>(std::fflush(stdout));
}

std::string load_error(const std::string& library) {
  const auto [error, is_driver] = try_library(library, "clGetExtensionFunctionAddress");
  return is_driver || !error.empty() ? error : "it is not an OpenCL driver";
}

Json list_everything(const Json& libraries) {
  announce(call_mark, "clGetPlatformIDs or clGetDeviceIDs");
  const Inventory inventory = take_inventory();
  Json facts{{"platforms", Json::array()}, {"devices", Json::array()}, {"load_errors", Json::array()}};
  for (const PlatformInfo& platform : inventory.platforms)
    facts["platforms"].push_back({{"name", platform.name},
                                  {"devices", platform.devices},
                                  {"repeated", platform.repeated},
                                  {"failure", spell_as_flags(platform.failure)}});
  for (const DeviceInfo& device : inventory.devices) {
    const auto first = std::find_if(inventory.devices.begin(), inventory.devices.end(),
                                    [&](const DeviceInfo& other) { return same_hardware(device, other); });
    facts["devices"].push_back({{"index", device.index},
                                {"name", device.name},
                                {"vendor", device.vendor},
                                {"type", name_of(device.type)},
                                {"platform", device.platform},
                                {"driver", device.driver},
                                {"version", device.version},
                                {"memory_bytes", device.memory_bytes},
                                {"unusable", spell_as_flags(device.unusable)},
                                {"host_memory", device.host_memory},
                                {"lists_gl_sharing", device.lists_gl_sharing},
                                {"gl_sharing", device.gl_sharing},
                                {"same_as", first->index}});
  }
  announce(call_mark, "dlopen");
  for (const std::string library : libraries) facts["load_errors"].push_back(load_error(library));
  return facts;
}

Json describe_gl(GlApi api) {
  announce(call_mark, "the making of a GL context");
  Json facts{{"too_old", false}};
  std::unique_ptr<GlContext> context;
  try {
    context = make_offscreen_context(api, {});
  } catch (const std::runtime_error&) {
    context = make_offscreen_context(api, {}, GlLevel::any);
    facts["too_old"] = true;
  }
  for (const auto& [key, name] : {std::pair<const char*, GLenum>{"vendor", GL_VENDOR},
                                  {"renderer", GL_RENDERER},
                                  {"version", GL_VERSION}}) {
    const GLubyte* text = glGetString(name);
    facts[key] = text != nullptr ? reinterpret_cast<const char*>(text) : "unknown";
  }
  return facts;
}

Json carry_out(const Json& request) {
  if (request.contains("list")) return list_everything(request["list"]);
  if (request.contains("gl")) return describe_gl(request["gl"] == "glx" ? GlApi::glx : GlApi::egl);
  announce(call_mark, "clGetPlatformIDs or clGetDeviceIDs");
  const DeviceInfo info = list_devices().at(request.at("device"));
  const Monitor monitor{std::make_shared<Heartbeat>([](const char* call) { announce(call_mark, call); })};
  return {{"bytes_per_second", request.contains("path")
                                   ? try_path(info, request.at("context"), request["path"], monitor)
                                   : try_computing(info, monitor)}};
}

/// Returns the rest of the last line that starts with the mark, or an empty string.
std::string last_marked(const std::string& output, std::string_view mark) {
  const std::size_t start = output.rfind(fmt::format("\n{}", mark));
  if (start == std::string::npos) return {};
  const std::size_t first = start + 1 + mark.size();
  return output.substr(first, output.find('\n', first) - first);
}

}  // namespace

void answer_probe(const std::string& request) {
  const Json parsed = Json::parse(request, nullptr, false);
  if (!parsed.is_object()) throw InputError("--probe is for the doctor's own use; run 'polyglow doctor'");
  crash_quietly();
  Json result;
  try {
    result = carry_out(parsed);
  } catch (const std::exception&) {
    result = {{"failure", spell_as_flags(current_failure())}};
  }
  announce(result_mark, result.dump(-1, ' ', false, Json::error_handler_t::replace));
}

TrialResult send_probe(const Json& request, const ProbeSettings& settings) {
  std::map<std::string, std::string> environment = settings.environment;
  environment[alone_variable] = "1";
  Subprocess child(
      {own_program(), "doctor", "--probe", request.dump(-1, ' ', false, Json::error_handler_t::replace)},
      environment);
  std::optional<Subprocess::Ending> ending;
  for (const Stopwatch waited; !ending && waited.seconds() < settings.seconds; settings.while_waiting())
    ending = child.wait(0.05);
  const Json result = Json::parse(last_marked(child.out(), result_mark), nullptr, false);
  if (result.contains("failure")) return {TrialResult::Outcome::failed, result["failure"]};
  if (result.is_object() && ending && ending->status == 0) return {TrialResult::Outcome::works, {}, result};

  std::string call = result.is_object() ? "the process's exit" : last_marked(child.out(), call_mark);
  if (call.empty()) call = "the loading of its libraries";
  if (!ending)
    return {TrialResult::Outcome::hung, fmt::format("no answer in {:g} s, in {}", settings.seconds, call)};
  const std::string how = ending->signal != 0
                              ? "the driver crashed with " + describe_signal(ending->signal)
                              : fmt::format("the driver ended the process with status {}", ending->status);
  const std::string last_message = last_line(child.err()).substr(0, 300);
  return {TrialResult::Outcome::crashed,
          fmt::format("{} in {}{}{}", how, call, last_message.empty() ? "" : ". It said: ", last_message),
          Json::object(), comes_from_outside(ending->signal)};
}

}  // namespace polyglow
