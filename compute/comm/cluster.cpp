#include "compute/comm/cluster.hpp"

#include "compute/comm/thread_exchange.hpp"

namespace polyglow {
namespace {

class SingleProcess final : public Cluster {
 public:
  [[nodiscard]] Place place() const override { return {}; }
  [[nodiscard]] Place local_place() const override { return {}; }
  void broadcast(std::span<std::byte> /*bytes*/, std::size_t /*from*/) override {}
  void sum(std::span<float> /*values*/) override {}
  std::unique_ptr<Exchange> connect(std::vector<std::size_t> ranks) override {
    return std::make_unique<ThreadExchange>(ranks.size());
  }
  void fail(int /*status*/, const std::string& /*message*/) override {}

 private:
  std::vector<std::byte> gather_bytes(std::span<const std::byte> own) override {
    return {own.begin(), own.end()};
  }
};

}  // namespace

std::vector<std::string> Cluster::gather_texts(std::string_view own) {
  const std::vector<char> letters = gather(std::vector(own.begin(), own.end()));
  std::vector<std::string> texts;
  auto next = letters.begin();
  for (const std::ptrdiff_t size : gather(std::vector{std::ssize(own)})) {
    texts.emplace_back(next, next + size);
    next += size;
  }
  return texts;
}

Cluster& single_process() {
  static SingleProcess cluster;
  return cluster;
}

}  // namespace polyglow
