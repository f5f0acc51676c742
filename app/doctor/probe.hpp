// One trial of the drivers, in a process of its own. The doctor's process never loads a driver.
#pragma once

#include <functional>
#include <map>

#include "app/io/reports/json.hpp"

namespace polyglow {

struct Attempt {
  enum class Outcome : std::uint8_t { not_tried, works, failed, crashed, hung };

  Outcome outcome = Outcome::not_tried;
  std::string detail{};  ///< The call and the error, unless it works.
  Json facts = Json::object();
  bool stopped_from_outside = false;  ///< What seems a crash was a signal such as that of Ctrl-C.

  [[nodiscard]] bool works() const { return outcome == Outcome::works; }
  [[nodiscard]] std::string fact(const char* name) const { return facts.value(name, ""); }
};

struct ProbeSettings {
  double seconds = 0;  ///< After which the child has hung.
  std::map<std::string, std::string> environment{};
  std::function<void()> while_waiting = [] {};
};

// A request is one of:
//   {"list": [LIBRARY...]}                       platforms, devices, and why any library does not load
//   {"gl": API}                                  its vendor, renderer and version, even if too old
//   {"device": N}                                a kernel, with no GL
//   {"device": N, "context": K, "path": P}       a ContextKind and a BufferPath

/// For the doctor: starts this program as a child.
Attempt send_probe(const Json& request, const ProbeSettings& settings);
/// For that child: prints each call before it makes it, and then the result.
void answer_probe(const std::string& request);

}  // namespace polyglow
