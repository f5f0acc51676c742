#pragma once

#include <array>
#include <cstdint>

namespace polyglow {

/// Gives the numbers of std::mt19937_64. One thread passes over all the numbers of a scene to hand them to
/// the others, and libstdc++ takes ten times as long for that, since it branches on a random bit of each.
class MersenneTwister {
 public:
  explicit MersenneTwister(std::uint64_t seed) {
    for (std::size_t i = 0; i < size; ++i) {
      state_[i] = seed;
      seed = 6364136223846793005U * (seed ^ seed >> 62U) + i + 1;
    }
  }

  std::uint64_t operator()() {
    if (next_ == size) twist();
    std::uint64_t word = state_[next_++];
    word ^= word >> 29U & 0x5555555555555555U;
    word ^= word << 17U & 0x71d67fffeda60000U;
    word ^= word << 37U & 0xfff7eee000000000U;
    return word ^ word >> 43U;
  }

  void discard(std::uint64_t count) {
    for (; count > size - next_; twist()) count -= size - next_;
    next_ += count;
  }

 private:
  static constexpr std::size_t size = 312;
  static constexpr std::size_t half = size / 2;

  void twist() {
    const auto mixed = [](std::uint64_t own, std::uint64_t next) {
      const std::uint64_t joined = (own & 0xffffffff80000000U) | (next & 0x7fffffffU);
      return joined >> 1U ^ ((0 - (joined & 1U)) & 0xb5026f5aa96619e9U);
    };
    for (std::size_t i = 0; i < half; ++i) state_[i] = state_[i + half] ^ mixed(state_[i], state_[i + 1]);
    for (std::size_t i = half; i + 1 < size; ++i)
      state_[i] = state_[i - half] ^ mixed(state_[i], state_[i + 1]);
    state_.back() = state_[half - 1] ^ mixed(state_.back(), state_.front());
    next_ = 0;
  }

  std::array<std::uint64_t, size> state_{};
  std::size_t next_ = size;
};

}  // namespace polyglow
