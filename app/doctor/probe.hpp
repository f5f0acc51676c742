// One trial of the drivers, in a process of its own. The doctor's process never loads a driver.
#pragma once

#include <functional>
#include <map>

#include "app/io/reports/json.hpp"

namespace polyglow {

/// The result of one trial.
struct TrialResult {
  enum class Outcome : std::uint8_t { not_tried, works, failed, crashed, hung };

  Outcome outcome = Outcome::not_tried;
  std::string detail{};  ///< It names the call and the error, unless the trial worked.
  Json facts = Json::object();
  bool stopped_from_outside = false;  ///< What looks like a crash was a signal from outside, such as Ctrl-C.

  [[nodiscard]] bool works() const { return outcome == Outcome::works; }
  [[nodiscard]] std::string fact(const char* name) const { return facts.value(name, ""); }
};

struct ProbeSettings {
  double seconds = 0;  ///< A child that takes longer counts as hung.
  std::map<std::string, std::string> environment{};
  std::function<void()> while_waiting = [] {};
};

// A request is one of:
//   {"list": [LIBRARY...]}                       platforms, devices, and why any library does not load
//   {"gl": API}                                  its vendor, renderer and version, even if too old
//   {"device": N}                                a kernel, with no GL
//   {"device": N, "context": K, "path": P}       a ContextKind and a BufferPath

/// Starts this program as a child with that request, and waits for the result.
TrialResult send_probe(const Json& request, const ProbeSettings& settings);
/// Carries out a request in the child. It prints each driver call before making it, and then the result.
void answer_probe(const std::string& request);

}  // namespace polyglow
