// The exchange between threads. No call of it blocks, so one thread can play every worker.
#include "compute/comm/thread_exchange.hpp"

#include <gtest/gtest.h>

#include <array>

namespace polyglow {
namespace {

using ExchangeWords = std::array<int, 4>;

std::span<std::byte> bytes_in(ExchangeWords& words) {
  return std::as_writable_bytes(std::span(words));
}

TEST(ThreadExchange, DeliversEachSendersMessagesInOrder) {
  ThreadExchange exchange(3);
  std::array<ExchangeWords, 3> sent{{{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}}};
  std::array<ExchangeWords, 3> received{};
  EXPECT_FALSE(exchange.receive(2, 0, bytes_in(received[0])));
  exchange.send(0, 2, bytes_in(sent[0]));
  exchange.send(1, 2, bytes_in(sent[2]));
  exchange.send(0, 2, bytes_in(sent[1]));

  EXPECT_TRUE(exchange.receive(2, 0, bytes_in(received[0])));
  EXPECT_FALSE(exchange.delivered(0)) << "its second message has not been taken";
  EXPECT_TRUE(exchange.receive(2, 0, bytes_in(received[1])));
  EXPECT_TRUE(exchange.delivered(0));
  EXPECT_TRUE(exchange.receive(2, 1, bytes_in(received[2])));
  EXPECT_EQ(received, sent);
}

TEST(ThreadExchange, LendsTheSendersOwnMemoryUntilItIsGivenBack) {
  ThreadExchange exchange(2);
  ExchangeWords words{};
  exchange.send(0, 1, bytes_in(words));
  EXPECT_FALSE(exchange.lent(0));
  EXPECT_EQ(exchange.borrow(1, 0).value().data(), bytes_in(words).data());
  EXPECT_TRUE(exchange.lent(0));
  EXPECT_FALSE(exchange.delivered(0));
  exchange.give_back(1);
  EXPECT_FALSE(exchange.lent(0));
  EXPECT_TRUE(exchange.delivered(0));
}

TEST(ThreadExchange, LendsNothingOnceCancelled) {
  ThreadExchange exchange(2);
  ExchangeWords words{};
  exchange.send(0, 1, bytes_in(words));
  exchange.cancel();
  EXPECT_THROW(exchange.borrow(1, 0), ExchangeCancelled);
  EXPECT_FALSE(exchange.lent(0));
  EXPECT_THROW(exchange.delivered(0), ExchangeCancelled);
  EXPECT_TRUE(exchange.delivered(1));
}

TEST(ThreadExchange, RefusesAMessageOfAnUnexpectedSize) {
  ThreadExchange exchange(2);
  ExchangeWords words{};
  const std::array<std::byte, 32> longer{};
  exchange.send(0, 1, longer);
  EXPECT_THROW(exchange.receive(1, 0, bytes_in(words)), std::logic_error);
}

}  // namespace
}  // namespace polyglow
