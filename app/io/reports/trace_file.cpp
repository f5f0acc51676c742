#include "app/io/reports/trace_file.hpp"

#include <fmt/format.h>

#include "app/io/reports/json.hpp"

namespace polyglow {
namespace {

constexpr std::array track_names{"thread", "queue", "read queue", "write queue"};
constexpr std::array activity_names{"kernel", "transfer", "wait"};

double microseconds(Span::Clock::duration time) {
  return std::chrono::duration<double, std::micro>(time).count();
}

/// Returns a metadata event, which names a process or a thread.
std::string note(const char* name, std::size_t process, std::size_t thread, const std::string& value) {
  const Json entry{
      {"name", name}, {"ph", "M"}, {"pid", process}, {"tid", thread}, {"args", {{"name", value}}}};
  return entry.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

TraceFile::TraceFile(const std::filesystem::path& path, std::vector<std::string> device_names)
    : file_(path), device_names_(std::move(device_names)) {
  file_.write(R"({"displayTimeUnit":"ms","otherData":{"version":"Polyglow )" POLYGLOW_VERSION
              R"("},"traceEvents":[)");
}

void TraceFile::name_process(std::size_t process, std::size_t worker, std::size_t device) {
  file_.write(processes_.size() > 1 ? ",\n" : "\n");
  file_.write(note("process_name", process, 0,
                   fmt::format("worker {}, device {}: {}", worker, device, device_names_.at(device))));
  for (std::size_t track = 0; track < track_names.size(); ++track)
    file_.write(",\n" + note("thread_name", process, 10 * process + track, track_names.at(track)));
}

void TraceFile::add(std::size_t worker, std::size_t device, const Span& span) {
  const std::scoped_lock lock(mutex_);
  if (finished_ || failure_ || ++spans_ > most_spans) return;
  // A worker's number passes to another device when the workers change.
  const std::size_t process = 1 + worker * device_names_.size() + device;
  try {
    if (processes_.insert(process).second) name_process(process, worker, device);
    file_.write(fmt::format(
        R"(,{}{{"name":"{}{}","cat":"{}","ph":"X","pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f}{}}})", '\n',
        span.activity == Activity::wait ? "wait for " : "", span.name,
        activity_names.at(static_cast<std::size_t>(span.activity)), process,
        10 * process + static_cast<std::size_t>(span.track), microseconds(span.start - start_),
        microseconds(span.end - span.start),
        span.bytes > 0 ? fmt::format(R"(,"args":{{"bytes":{}}})", span.bytes) : ""));
  } catch (const std::exception&) {
    failure_ = std::current_exception();
  }
}

std::size_t TraceFile::finish() {
  const std::scoped_lock lock(mutex_);
  finished_ = true;
  if (failure_) std::rethrow_exception(failure_);
  file_.write("\n]}\n");
  file_.commit();
  return spans_ - std::min(spans_, most_spans);
}

}  // namespace polyglow
