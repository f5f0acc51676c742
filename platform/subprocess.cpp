// libuv starts and watches the child on every system. Each child has an event loop of its own, which runs
// only inside the calls below.
#include "platform/subprocess.hpp"

#include <uv.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <functional>
#include <mutex>
#include <system_error>

#include "platform/signals.hpp"
#include "platform/system.hpp"

namespace polyglow {
namespace {

class UvErrors : public std::error_category {
 public:
  [[nodiscard]] const char* name() const noexcept override { return "libuv"; }
  [[nodiscard]] std::string message(int status) const override { return uv_strerror(status); }
};

void check_uv(int status, const std::string& what) {
  static const UvErrors category;
  if (status < 0) throw std::system_error(status, category, what);
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& added) {
  std::vector<std::string> entries = environment_entries();
  std::erase_if(entries,
                [&](const std::string& entry) { return added.contains(entry.substr(0, entry.find('='))); });
  for (const auto& [name, value] : added) entries.emplace_back(name).append("=").append(value);
  return entries;
}

/// Returns the list as C takes it, with a null pointer at its end.
std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

uv_stream_t* as_stream(uv_pipe_t& pipe) {
  return reinterpret_cast<uv_stream_t*>(&pipe);
}

void close_handle(uv_handle_t* handle, void* /*unused*/ = nullptr) {
  if (uv_is_closing(handle) == 0) uv_close(handle, nullptr);
}

}  // namespace

/// Collects what the child writes to one of its streams.
struct ChildOutput {
  uv_pipe_t pipe{};
  std::array<char, 16384> buffer{};
  std::string text;
  bool at_end = false;

  void start() {
    pipe.data = this;
    uv_read_start(
        as_stream(pipe),
        [](uv_handle_t* handle, std::size_t, uv_buf_t* space) {
          auto& bytes = static_cast<ChildOutput*>(handle->data)->buffer;
          *space = uv_buf_init(bytes.data(), static_cast<unsigned>(bytes.size()));
        },
        [](uv_stream_t* stream, ssize_t count, const uv_buf_t*) {
          static_cast<ChildOutput*>(stream->data)->add(count);
        });
  }

  void add(ssize_t count) {
    at_end = count < 0;
    if (at_end) return;
    // Programs on Windows end their lines with two characters.
    text.append(buffer.data(), std::remove(buffer.data(), buffer.data() + count, '\r'));
    // A driver that prints without end must not fill the memory.
    constexpr std::size_t longest = std::size_t{1} << 22U;
    if (text.size() > longest) text.erase(0, longest / 2);
  }
};

/// Sends bytes to the child, one write at a time.
struct ChildInput {
  uv_pipe_t pipe{};
  uv_write_t request{};
  std::string queued;  ///< The bytes of the write in progress, if any.
  bool failed = false;
  bool ended = false;

  void send(std::span<const std::uint8_t> bytes) {
    queued.assign(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    request.data = this;
    const uv_buf_t all = uv_buf_init(queued.data(), static_cast<unsigned>(queued.size()));
    const int status = uv_write(&request, as_stream(pipe), &all, 1, [](uv_write_t* done, int result) {
      static_cast<ChildInput*>(done->data)->finish_write(result);
    });
    if (status < 0) finish_write(status);
  }

  void finish_write(int status) {
    queued.clear();
    failed = status < 0;
    close_if_done();
  }

  void close_if_done() {
    if (ended && queued.empty()) close_handle(reinterpret_cast<uv_handle_t*>(&pipe));
  }
};

struct Subprocess::State {
  State() {
    check_uv(uv_loop_init(&loop), "cannot watch another process");
    uv_timer_init(&loop, &timer);
    for (uv_pipe_t* pipe : {&input.pipe, &out.pipe, &err.pipe}) uv_pipe_init(&loop, pipe, 0);
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    uv_walk(&loop, close_handle, nullptr);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
  }

  /// Handles events at least once, and then until `done` or the time is up.
  void run(double seconds, const std::function<bool()>& done) {
    uv_update_time(&loop);
    const auto milliseconds = static_cast<std::uint64_t>(1000 * seconds);
    const std::uint64_t deadline = uv_now(&loop) + milliseconds;
    // The timer only wakes the loop. It repeats, since a turn of the loop that begins by firing it would
    // otherwise block.
    uv_timer_start(
        &timer, [](uv_timer_t*) {}, milliseconds, 1);
    without_pipe_signal([&] {
      uv_run(&loop, UV_RUN_NOWAIT);
      while (!done() && uv_now(&loop) < deadline) uv_run(&loop, UV_RUN_ONCE);
    });
    uv_timer_stop(&timer);
  }

  uv_loop_t loop{};
  uv_timer_t timer{};
  uv_process_t process{};
  ChildInput input;
  ChildOutput out;
  ChildOutput err;
  std::optional<Ending> ending;
};

Subprocess::Subprocess(const std::vector<std::string>& arguments,
                       const std::map<std::string, std::string>& environment, bool fed)
    : state_(std::make_unique<State>()) {
  std::vector<std::string> words = arguments;
  std::vector<std::string> entries = environment_with(environment);
  std::vector<char*> word_pointers = pointers_to(words);
  std::vector<char*> entry_pointers = pointers_to(entries);
  const auto piped = [](uv_pipe_t& pipe, unsigned direction) {
    return uv_stdio_container_t{static_cast<uv_stdio_flags>(UV_CREATE_PIPE | direction), {as_stream(pipe)}};
  };
  std::array streams{fed ? piped(state_->input.pipe, UV_READABLE_PIPE) : uv_stdio_container_t{UV_IGNORE, {}},
                     piped(state_->out.pipe, UV_WRITABLE_PIPE), piped(state_->err.pipe, UV_WRITABLE_PIPE)};
  uv_process_options_t options{};
  options.file = words.at(0).c_str();
  options.args = word_pointers.data();
  options.env = entry_pointers.data();
  options.flags = fed ? unsigned{UV_PROCESS_DETACHED} : 0U;
  options.stdio_count = static_cast<int>(streams.size());
  options.stdio = streams.data();
  options.exit_cb = [](uv_process_t* process, std::int64_t status, int signal) {
    // On Windows, statuses from here up are the codes of exceptions.
    if (status >= std::int64_t{0xC0000000}) signal = static_cast<int>(status);
    static_cast<State*>(process->data)->ending =
        signal != 0 ? Ending{1, signal} : Ending{static_cast<int>(status)};
  };
  state_->process.data = state_.get();

  // On Windows, a child that starts while another is being started would inherit that one's pipes.
  static std::mutex starting;
  const std::scoped_lock lock(starting);
  check_uv(uv_spawn(&state_->loop, &state_->process, &options), "cannot start " + arguments[0]);
  state_->out.start();
  state_->err.start();
}

Subprocess::~Subprocess() {
  if (state_->ending) return;
  uv_process_kill(&state_->process, SIGKILL);
  // A process that is stuck in a kernel driver may never die, so the wait has a limit.
  state_->run(2, [&] { return state_->ending.has_value(); });
}

std::optional<Subprocess::Ending> Subprocess::wait(double seconds) {
  State& state = *state_;
  state.run(seconds, [&] { return state.ending.has_value(); });
  // The last output can arrive after the exit. The child's own children may keep the pipes open, so this wait
  // is short.
  if (state.ending) state.run(0.5, [&] { return state.out.at_end && state.err.at_end; });
  return state.ending;
}

std::optional<Subprocess::Ending> Subprocess::wait_for_output(double seconds) {
  const std::size_t before = out().size();
  state_->run(seconds, [&] { return state_->ending || out().size() != before; });
  return state_->ending ? wait(0) : std::nullopt;
}

std::optional<std::size_t> Subprocess::feed(std::span<const std::uint8_t> bytes, double seconds) {
  ChildInput& input = state_->input;
  state_->run(seconds, [&] { return input.queued.empty(); });
  if (input.failed || input.ended) return std::nullopt;
  if (!input.queued.empty() || bytes.empty()) return 0;
  bytes = bytes.first(std::min<std::size_t>(bytes.size(), 131072));
  without_pipe_signal([&] { input.send(bytes); });
  return bytes.size();
}

void Subprocess::end_feed() {
  state_->input.ended = true;
  state_->input.close_if_done();
}

void Subprocess::interrupt() {
  if (!state_->ending) uv_process_kill(&state_->process, SIGTERM);
}

const std::string& Subprocess::out() const {
  return state_->out.text;
}

const std::string& Subprocess::err() const {
  return state_->err.text;
}

void show_folder(const std::filesystem::path& folder) {
  // An absolute path cannot be taken for an option or an address.
  std::vector<std::string> words{file_manager_command(),
                                 std::filesystem::absolute(folder).make_preferred().string()};
  std::vector<std::string> entries = environment_entries();
  std::vector<char*> word_pointers = pointers_to(words);
  std::vector<char*> entry_pointers = pointers_to(entries);
  uv_process_options_t options{};
  options.file = words[0].c_str();
  options.args = word_pointers.data();
  options.env = entry_pointers.data();
  options.flags = UV_PROCESS_DETACHED;
  uv_loop_t loop{};
  check_uv(uv_loop_init(&loop), "cannot start another process");
  uv_process_t process{};
  const int status = uv_spawn(&loop, &process, &options);
  uv_walk(&loop, close_handle, nullptr);
  uv_run(&loop, UV_RUN_DEFAULT);
  uv_loop_close(&loop);
  check_uv(status, "cannot start " + words[0]);
}

std::string own_program() {
  std::string path(32768, '\0');
  std::size_t length = path.size();
  path.resize(uv_exepath(path.data(), &length) == 0 ? length : 0);
  // On Linux, the link still works once the file has been replaced, but it gives the process a poorer name.
  std::error_code unknown;
  return std::filesystem::exists(path, unknown) ? path : "/proc/self/exe";
}

std::string last_line(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \r\n") + 1);
  return std::string(text.substr(text.rfind('\n') + 1));
}

}  // namespace polyglow
