#pragma once

#include <functional>
#include <optional>
#include <span>
#include <thread>
#include <vector>

namespace polyglow {

/// One end of a connection that carries tagged messages.
class Channel {
 public:
  static constexpr std::size_t longest = std::size_t{1} << 20U;

  struct Message {
    int tag = 0;
    std::span<const std::byte> bytes;  ///< Aligned for any number, and valid until the next message.
  };

  explicit Channel(int descriptor) : descriptor_(descriptor) {}

  /// A message to an end that has gone is dropped.
  void send(int tag, std::span<const std::byte> bytes) const;
  /// Nothing, once the other end has gone.
  std::optional<Message> receive();

 private:
  [[nodiscard]] bool pour(std::span<const std::byte> bytes) const;
  [[nodiscard]] bool fill(std::span<std::byte> bytes) const;

  int descriptor_;
  std::vector<std::byte> buffer_;
};

/// A copy of this process that runs one function, silently, so that a crash in it harms nothing.
class ChildProcess {
 public:
#ifdef _WIN32
  static constexpr bool is_copy = false;  ///< It is a thread there, and protects nothing.
#else
  static constexpr bool is_copy = true;
#endif
  using Serve = std::function<void(Channel& channel, std::span<std::byte> shared)>;

  /// Both processes see the same `shared_bytes` of memory.
  ChildProcess(const Serve& serve, std::size_t shared_bytes);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  Channel& channel() {
    return channel_;
  }
  [[nodiscard]] std::span<std::byte> shared() const {
    return shared_;
  }

  /// For the child: ends it after this much more processor time.
  static void allow_seconds(int seconds);

 private:
  int descriptor_ = -1;
  int id_ = -1;
  std::span<std::byte> shared_;
  Channel channel_{-1};
  std::vector<std::byte> memory_;  ///< These two are for a thread.
  std::jthread thread_;
};

}  // namespace polyglow
