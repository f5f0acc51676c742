#include <array>

#include "platform/child_process.hpp"

namespace polyglow {
namespace {

/// The tag and the length.
using Head = std::array<std::size_t, 2>;

}  // namespace

void Channel::send(int tag, std::span<const std::byte> bytes) const {
  const Head head{static_cast<std::size_t>(tag), bytes.size()};
  if (pour(std::as_bytes(std::span(head)))) static_cast<void>(pour(bytes));
}

std::optional<Channel::Message> Channel::receive() {
  Head head{};
  if (!fill(std::as_writable_bytes(std::span(head))) || head[1] > longest) return std::nullopt;
  if (buffer_.size() < head[1]) buffer_.resize(head[1]);
  const std::span bytes = std::span(buffer_).first(head[1]);
  return fill(bytes) ? std::optional(Message{static_cast<int>(head[0]), bytes}) : std::nullopt;
}

}  // namespace polyglow
