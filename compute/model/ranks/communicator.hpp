#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace polyglow {

/// Messages between the hosts' threads of several processes, which are numbered by rank. Rank 0 is the root.
/// One thread of each process uses a communicator at a time. All ranks must make the same collective calls in
/// the same order. Values travel as their bytes.
class Communicator {
 public:
  struct Place {
    std::size_t rank = 0;
    std::size_t size = 1;
  };
  struct Outgoing {
    std::size_t to;
    std::span<const std::byte> bytes;
  };
  struct Incoming {
    std::size_t from;
    std::span<std::byte> room;
  };

  virtual ~Communicator() = default;

  /// This process's rank, and the number of processes.
  [[nodiscard]] virtual Place place() const = 0;
  [[nodiscard]] bool is_root() const { return place().rank == 0; }

  /// Sends and receives these messages, and returns when all are done. Sender and receiver must agree on each
  /// one's size. Those between two ranks keep their order, and none may be to this rank itself.
  virtual void transfer(std::span<const Outgoing> outgoing, std::span<const Incoming> incoming) = 0;

  /// Sends values to a rank that calls receive(). It may wait until that rank does.
  template <typename Value>
  void send(std::size_t to, std::span<const Value> values) {
    const std::uint64_t size = values.size();
    transfer(std::array{Outgoing{to, bytes_of(std::span(&size, 1))}, Outgoing{to, bytes_of(values)}}, {});
  }
  template <typename Value>
  std::vector<Value> receive(std::size_t from) {
    std::uint64_t size = 0;
    transfer({}, std::array{Incoming{from, room_of(std::span(&size, 1))}});
    std::vector<Value> values(size);
    transfer({}, std::array{Incoming{from, room_of(std::span(values))}});
    return values;
  }

  // All calls from here on are collective.

  /// These return every rank's values, in the order of the ranks.
  virtual std::vector<std::byte> gather_bytes(std::span<const std::byte> own) = 0;
  template <typename Value>
  std::vector<Value> gather(const std::vector<Value>& own) {
    const std::vector<std::byte> bytes = gather_bytes(bytes_of(std::span(own)));
    std::vector<Value> all(bytes.size() / sizeof(Value));
    std::ranges::copy(bytes, room_of(std::span(all)).begin());
    return all;
  }
  std::vector<std::string> gather_texts(std::string_view own);

  /// Returns the root's value.
  template <typename Value>
  Value roots(const Value& own) {
    return gather(std::vector{own}).front();
  }
  /// Combines all ranks' values, from the first rank to the last.
  template <typename Value, typename Combine>
  Value reduce(const Value& own, const Combine& combine) {
    const std::vector<Value> all = gather(std::vector{own});
    Value result = all.front();
    for (const Value& value : std::span(all).subspan(1)) result = combine(result, value);
    return result;
  }
  std::uint64_t total(std::uint64_t own) { return reduce(own, std::plus()); }
  template <typename Value>
  Value least(const Value& own) {
    return std::ranges::min(gather(std::vector{own}));
  }
  template <typename Value>
  Value most(const Value& own) {
    return std::ranges::max(gather(std::vector{own}));
  }
  bool any(bool own) { return total(own ? 1 : 0) > 0; }
  bool all(bool own) { return !any(!own); }
  /// Returns once all ranks have called it.
  void barrier() { any(true); }

  /// Sends `own[r]` to rank r, and returns what each rank sent to this one.
  template <typename Value>
  std::vector<std::vector<Value>> all_to_all(std::vector<std::vector<Value>> own) {
    std::vector<std::uint64_t> sizes;
    sizes.reserve(own.size());
    for (const std::vector<Value>& values : own) sizes.push_back(values.size());
    sizes = exchange_sizes(sizes);
    std::vector<std::vector<Value>> received(own.size());
    std::vector<Outgoing> outgoing;
    std::vector<Incoming> incoming;
    for (std::size_t rank = 0; rank < own.size(); ++rank) {
      if (rank == place().rank) {
        received[rank] = std::move(own[rank]);
        continue;
      }
      received[rank].resize(sizes[rank]);
      outgoing.push_back({rank, bytes_of(std::span<const Value>(own[rank]))});
      incoming.push_back({rank, room_of(std::span(received[rank]))});
    }
    transfer(outgoing, incoming);
    return received;
  }
  /// Sends `own[r]` to rank r, and returns the number that each rank sent to this one.
  std::vector<std::uint64_t> exchange_sizes(std::span<const std::uint64_t> own);

  /// Passes a value from each rank to the next, each of which changes it with `update`, and returns the last
  /// rank's result. A sum of reals that is made so has the same bits on any number of ranks. They work one
  /// after another, so use it only for quick passes.
  template <typename Value, typename Update>
  Value in_turn(Value value, const Update& update) {
    return list_in_turn(std::vector<Value>(1, value), [&](std::span<Value> one) { update(one.front()); })
        .front();
  }
  /// Does that for a list of values.
  template <typename Value, typename Update>
  std::vector<Value> list_in_turn(std::vector<Value> values, const Update& update) {
    const auto [rank, size] = place();
    if (rank > 0) values = receive<Value>(rank - 1);
    update(values);
    if (rank + 1 < size) {
      send(rank + 1, std::span<const Value>(values));
      values.clear();
    }
    return gather(values);
  }

  /// Does work that makes no collective call. If it throws on any rank, all throw the error of the lowest
  /// such rank: as an InputError or a std::bad_alloc if it was one, and otherwise as a std::runtime_error.
  void together(const std::function<void()>& work);
  /// Returns whether this rank's text is the root's. Only their digests travel.
  bool same_as_root(std::string_view own);
  /// Throws InputError on each rank whose text is not the root's. `what` says what the texts describe.
  void require_same(std::string_view own, std::string_view what);

 private:
  template <typename Value>
  static std::span<const std::byte> bytes_of(std::span<const Value> values) {
    static_assert(std::is_trivially_copyable_v<Value>);
    return std::as_bytes(values);
  }
  template <typename Value>
  static std::span<std::byte> room_of(std::span<Value> values) {
    return std::as_writable_bytes(values);
  }
};

/// The communicator of a process that works alone. It has no state, so any thread may use it.
Communicator& one_rank();

}  // namespace polyglow
