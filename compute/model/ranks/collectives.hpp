// The patterns in which the ranks work through lists together. Every function here is collective.
#pragma once

#include "compute/model/parallel.hpp"
#include "compute/model/ranks/slice.hpp"

namespace polyglow {

/// A value with the rank or the input index that it is meant for.
template <typename Value>
struct Addressed {
  std::size_t to = 0;
  Value value{};
};

/// Calls `work` with consecutive shares of this rank's `count` items. All ranks call it equally often, so it
/// may be collective, and a share may be empty. A batch stands for about a 64th of a slice, so that even a
/// rank to which all others send their batches needs little memory. An item stands for `weight` particles.
template <typename Work>
void in_batches(const Slice& slice, std::size_t count, const Work& work, std::size_t weight = 1) {
  const std::size_t size = std::max<std::size_t>(slice.of(0).count / 64, 16384) / weight;
  const std::size_t most = slice.ranks().most(count);
  for (std::size_t first = 0; first < most; first += size)
    work(Share{std::min(first, count), std::min(first + size, count) - std::min(first, count)});
}

/// Combines the ranks' lists entry by entry. Each rank does a part, so none holds all the lists.
template <typename Value, typename Combine>
std::vector<Value> reduce_each(Communicator& ranks, const std::vector<Value>& own, const Combine& combine) {
  std::vector<std::vector<Value>> parts(ranks.place().size);
  for (std::size_t k = 0; k < own.size(); ++k) parts[k * parts.size() / own.size()].push_back(own[k]);
  parts = ranks.all_to_all(std::move(parts));
  std::vector<Value>& result = parts.front();
  for (const std::vector<Value>& part : std::span(parts).subspan(1))
    std::ranges::transform(result, part, result.begin(), combine);
  return ranks.gather(result);
}

/// Where a rank's items lie in the list that has those of all ranks, in the order of the ranks.
struct PartOfList {
  Share own;
  std::size_t total = 0;
};

inline PartOfList part_of_list(Communicator& ranks, std::size_t count) {
  PartOfList part{{0, count}};
  const std::vector<std::size_t> counts = ranks.gather(std::vector{count});
  for (std::size_t rank = 0; rank < counts.size(); ++rank) {
    if (rank == ranks.place().rank) part.own.first = part.total;
    part.total += counts[rank];
  }
  return part;
}

/// Sends each question to its rank, which calls `answer` on every core. Returns the answers in the order of
/// the questions.
template <typename Question, typename Answer>
auto ask_ranks(Communicator& ranks, const std::vector<Addressed<Question>>& questions, const Answer& answer) {
  using Result = std::invoke_result_t<Answer, const Question&>;
  std::vector<std::vector<Question>> asked(ranks.place().size);
  for (const auto& [rank, question] : questions) asked[rank].push_back(question);
  asked = ranks.all_to_all(std::move(asked));
  std::vector<std::vector<Result>> answers(asked.size());
  for (std::size_t rank = 0; rank < asked.size(); ++rank) {
    const std::vector<Question> own = std::move(asked[rank]);
    answers[rank].resize(own.size());
    for_each_index(own.size(), 256, [&](std::size_t k) { answers[rank][k] = answer(own[k]); });
  }
  answers = ranks.all_to_all(std::move(answers));
  std::vector<Result> results;
  results.reserve(questions.size());
  std::vector<std::size_t> next(answers.size());
  for (const Addressed<Question>& question : questions)
    results.push_back(answers[question.to][next[question.to]++]);
  return results;
}

/// Returns `value_of(row)` for each of the input indices, from the rank that holds it. Unlike in
/// Slice::pick(), each rank has indices of its own, and `value_of` is called on every core.
template <typename ValueOf>
auto fetch_rows(const Slice& slice, std::span<const std::size_t> indices, const ValueOf& value_of) {
  std::vector<std::invoke_result_t<ValueOf, std::size_t>> values(indices.size());
  if (!slice.divided()) {
    for_each_index(indices.size(), 32768, [&](std::size_t k) { values[k] = value_of(indices[k]); });
    return values;
  }
  // Millions of particles may want the same few bodies, so a recent question is not asked again.
  std::vector<Addressed<std::size_t>> questions;
  std::vector<std::size_t> recent(1021, SIZE_MAX);
  std::vector<std::size_t> places;
  places.reserve(indices.size());
  for (const std::size_t index : indices) {
    std::size_t& place = recent[index % recent.size()];
    if (place == SIZE_MAX || questions[place].value != index) {
      place = questions.size();
      questions.push_back({slice.owner(index), index});
    }
    places.push_back(place);
  }
  const auto answers = ask_ranks(slice.ranks(), questions, [&, first = slice.own().first](std::size_t index) {
    return value_of(index - first);
  });
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = answers[places[k]];
  return values;
}

/// Sends each value to the rank that holds its input index, which calls `take(row, value)`. The order of
/// those calls depends on the number of ranks.
template <typename Value, typename Take>
void send_to_rows(const Slice& slice, const std::vector<Addressed<Value>>& values, const Take& take) {
  if (!slice.divided()) {
    for (const auto& [index, value] : values) take(index, value);
    return;
  }
  std::vector<std::vector<Addressed<Value>>> by_rank(slice.ranks().place().size);
  for (const Addressed<Value>& value : values) by_rank[slice.owner(value.to)].push_back(value);
  const std::size_t first = slice.own().first;
  for (const auto& received : slice.ranks().all_to_all(std::move(by_rank))) {
    for (const auto& [index, value] : received) take(index - first, value);
  }
}

}  // namespace polyglow
