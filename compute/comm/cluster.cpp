#include "compute/comm/cluster.hpp"

#include "compute/comm/thread_exchange.hpp"

namespace polyglow {
namespace {

class SingleProcess final : public Cluster {
 public:
  [[nodiscard]] Place place() const override { return {}; }
  [[nodiscard]] Place local_place() const override { return {}; }
  Communicator& background() override { return *this; }
  void transfer(std::span<const Outgoing> /*outgoing*/, std::span<const Incoming> /*incoming*/) override {}
  void sum(std::span<float> /*values*/) override {}
  std::unique_ptr<Exchange> connect(std::vector<std::size_t> ranks) override {
    return std::make_unique<ThreadExchange>(ranks.size());
  }
  void fail(int /*status*/, const std::string& /*message*/) override {}
  std::vector<std::byte> gather_bytes(std::span<const std::byte> own) override {
    return {own.begin(), own.end()};
  }
};

}  // namespace

Cluster& single_process() {
  static SingleProcess cluster;
  return cluster;
}

}  // namespace polyglow
