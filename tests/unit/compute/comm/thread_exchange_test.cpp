// The exchange between threads. No call of it blocks, so one thread can play every worker.
#include "compute/comm/thread_exchange.hpp"

#include <gtest/gtest.h>

#include <array>

namespace polyglow {
namespace {

using ExchangeWords = std::array<int, 4>;

std::vector<Exchange::Message> message_with(std::size_t peer, ExchangeWords& words) {
  return {{peer, std::as_writable_bytes(std::span(words))}};
}

TEST(ThreadExchange, CompletesARoundOnceAWorkersMessagesAreSentAndReceived) {
  ThreadExchange exchange(3);
  std::array<ExchangeWords, 3> sent{{{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}}};
  std::array<ExchangeWords, 3> received{};
  const auto pass_round_the_ring = [&](std::size_t worker) {
    exchange.start(worker, message_with((worker + 1) % 3, sent.at(worker)),
                   message_with((worker + 2) % 3, received.at(worker)));
  };
  pass_round_the_ring(0);
  pass_round_the_ring(1);
  EXPECT_FALSE(exchange.advance(0));
  EXPECT_FALSE(exchange.advance(1)) << "its own message has not been taken";
  pass_round_the_ring(2);
  EXPECT_TRUE(exchange.advance(0));
  EXPECT_TRUE(exchange.advance(2));
  EXPECT_TRUE(exchange.advance(1));
  EXPECT_EQ(received, (std::array{sent[2], sent[0], sent[1]}));
}

TEST(ThreadExchange, CancellingEndsOnlyTheRoundsThatAreIncomplete) {
  ThreadExchange exchange(2);
  ExchangeWords words{};
  exchange.start(0, {}, message_with(1, words));
  exchange.cancel();
  EXPECT_THROW(exchange.advance(0), ExchangeCancelled);
  EXPECT_TRUE(exchange.advance(1));
}

TEST(ThreadExchange, RefusesAMessageOfAnUnexpectedSize) {
  ThreadExchange exchange(2);
  ExchangeWords words{};
  std::array<std::byte, 32> longer{};
  exchange.start(0, std::vector<Exchange::Message>{{1, longer}}, {});
  exchange.start(1, {}, message_with(0, words));
  EXPECT_THROW(exchange.advance(1), std::logic_error);
}

}  // namespace
}  // namespace polyglow
