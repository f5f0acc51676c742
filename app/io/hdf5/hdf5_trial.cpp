// The parent sends the path, its place among the ranks and the options on standard input, each followed by a
// zero byte. Before each step in libhdf5, the child prints a line with the name of the object, so the last
// line says where it crashed. If it refuses the file, it prints a zero byte and the message.
#include "app/io/hdf5/hdf5_trial.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <iostream>

#include "app/io/hdf5/hdf5_library.hpp"
#include "app/io/text/unicode.hpp"
#include "compute/model/input_error.hpp"
#include "platform/signals.hpp"
#include "platform/subprocess.hpp"
#include "platform/system.hpp"

namespace polyglow {
namespace {

/// It is empty while trials are not enabled.
std::string& trial_program() {
  static std::string program;
  return program;
}

std::string encode_trial(const Hdf5Trial& trial) {
  std::string request = trial.path.string();
  // A name such as /dev/stdin would mean another file in the child.
  if (request.starts_with("/dev/") || request.starts_with("/proc/"))
    request = std::filesystem::weakly_canonical(trial.path).string();
  request += fmt::format("{0}{1} {2}{0}", '\0', trial.place.rank, trial.place.size);
  for (const std::string& word : trial.read_options) request.append(word).push_back('\0');
  return request;
}

void check_trial(const Subprocess& child, Subprocess::Ending ending) {
  if (ending.status == 0) {
    if (const std::size_t mark = child.out().find('\0'); mark != std::string::npos)
      throw InputError(child.out().substr(mark + 1));
    return;
  }
  // In these two cases the file is not at fault, and must not be passed over as damaged.
  if (comes_from_outside(ending.signal))
    throw std::runtime_error("the process that tries an HDF5 file was ended by " +
                             describe_signal(ending.signal));
  if (child.out().empty())
    throw std::runtime_error("the process that tries an HDF5 file did not start: " + last_line(child.err()));
  throw InputError(
      fmt::format("HDF5 broke down while reading {}; the file is damaged, so copy or write it again",
                  last_line(child.out())));
}

/// A step that takes more processor time than this is taken for an endless loop. Waiting for a slow disk does
/// not count.
void begin_trial_step(std::string_view object, std::size_t values) {
  limit_processor_time(5 + values / 1'000'000);
  // If the parent has gone, this write ends the child too.
  std::cout << printable(object, 200) << '\n' << std::flush;
}

}  // namespace

Hdf5Trials::Hdf5Trials(std::string program) {
  trial_program() = std::move(program);
}

Hdf5Trials::~Hdf5Trials() {
  trial_program().clear();
}

void try_hdf5_in_child(const Hdf5Trial& trial, const std::function<void()>& while_waiting) {
  if (trial_program().empty()) return;
  Subprocess child({trial_program(), std::string(hdf5_trial_argument)}, {}, true);
  const std::string request = encode_trial(trial);
  for (std::span left(reinterpret_cast<const std::uint8_t*>(request.data()), request.size()); !left.empty();)
    left = left.subspan(child.feed(left, 1).value_or(left.size()));
  child.end_feed();
  std::optional<Subprocess::Ending> ending;
  while (!(ending = child.wait(0.05))) while_waiting();
  check_trial(child, *ending);
}

void serve_hdf5_trial(void (*read)(const Hdf5Trial&)) {
  crash_quietly();
  observe_hdf5({begin_trial_step, [] { limit_processor_time(0); }});
  std::string word;
  std::getline(std::cin, word, '\0');
  Hdf5Trial trial{word};
  (std::cin >> trial.place.rank >> trial.place.size).ignore();
  while (std::getline(std::cin, word, '\0')) trial.read_options.push_back(word);
  try {
    read(trial);
  } catch (const InputError& error) {
    std::cout << '\0' << error.what() << std::flush;
  }
  // A damaged file may have left libhdf5 in no state to be shut down.
  std::_Exit(0);
}

}  // namespace polyglow
