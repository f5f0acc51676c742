#include "app/io/hdf5/hdf5_input.hpp"

#include <fmt/format.h>

#include <cstring>

#include "app/io/files/input_file.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

using Kind = Hdf5Request::Kind;
using Bytes = std::span<const std::byte>;

[[noreturn]] void throw_damaged(const std::string& object) {
  throw InputError(fmt::format(
      "HDF5 broke down while reading {}; the file is damaged, so copy or write it again", object));
}

}  // namespace

Hdf5Input::Hdf5Input() {
  // No other thread may be inside the library when the process is copied.
  auto lock = lock_hdf5();
  const auto serve = [&](Channel& channel, std::span<std::byte> shared) {
    if constexpr (ChildProcess::is_copy) lock.unlock();
    serve_hdf5(channel, shared);
  };
  server_.emplace(serve, Hdf5Slots::bytes);
}

void Hdf5Input::ask(const Hdf5Request& request, const std::string& object, const std::string& attribute,
                    const std::function<void(Bytes)>& take) {
  Channel& channel = server_->channel();
  for (const Bytes part : {Bytes(std::as_bytes(std::span(&request, 1))), std::as_bytes(std::span(object)),
                           std::as_bytes(std::span(attribute))})
    channel.send(0, part);
  while (const auto answer = channel.receive()) {
    if (answer->tag == hdf5_done) return;
    if (answer->tag == hdf5_fault) throw InputError(text_of(answer->bytes));
    take(answer->bytes);
  }
  throw_damaged(request.kind == Kind::open ? "it" : fmt::format("{}/{}", object, attribute));
}

Hdf5Group Hdf5Input::open(const std::filesystem::path& path) {
  if (!looks_like_hdf5(path)) throw InputError("it is not an HDF5 file; copy or write it again");
  ask({Kind::open}, path.string());
  return {*this, ""};
}

std::vector<double> Hdf5Object::numbers(const std::string& attribute) const {
  std::vector<double> values;
  input_->ask({.kind = Kind::numbers, .of_dataset = is_dataset_}, name_, attribute, [&](Bytes bytes) {
    values.resize(bytes.size() / sizeof(double));
    std::memcpy(values.data(), bytes.data(), std::span(values).size_bytes());
  });
  return values;
}

std::optional<double> Hdf5Object::number(const std::string& attribute) const {
  const std::vector<double> values = numbers(attribute);
  return values.empty() ? std::nullopt : std::optional(values.front());
}

std::optional<std::string> Hdf5Object::text(const std::string& attribute) const {
  std::optional<std::string> words;
  input_->ask({.kind = Kind::text, .of_dataset = is_dataset_}, name_, attribute,
              [&](Bytes bytes) { words = text_of(bytes); });
  return words;
}

Hdf5Dataset::Hdf5Dataset(Hdf5Input& input, std::string name) : Hdf5Object(input, std::move(name), true) {
  input.ask({Kind::describe}, this->name(), "",
            [&](Bytes bytes) { std::memcpy(&facts_, bytes.data(), std::min(bytes.size(), sizeof facts_)); });
}

void Hdf5Dataset::require(std::size_t rows, std::size_t width) const {
  input().ask({Kind::require, rows, width}, name(), "",
              [&](Bytes path) { input().sources.insert(text_of(path)); });
  if (rows != this->rows()) throw_damaged(name());
}

void Hdf5Input::read(std::span<const Hdf5Reading> readings) {
  const Hdf5Dataset& leader = readings.front().dataset;
  const std::size_t rows = readings.front().only_row ? leader.facts().width : leader.rows();
  for (const Hdf5Reading& reading : readings)
    ask({Kind::queue, rows, reading.width, reading.as, true, reading.only_column, reading.only_row},
        reading.dataset.name());
  std::size_t done = 0;
  ask({Kind::read, rows}, leader.name(), "", [&](Bytes) {
    const std::size_t count = std::min(Hdf5Slots::rows, rows - done);
    for (std::size_t i = 0; i < readings.size(); ++i)
      readings[i].take(done, count, Hdf5Slots::place(server_->shared(), done / Hdf5Slots::rows, i));
    done += count;
    on_rows(count);
    server_->channel().send(0, {});
  });
  if (done != rows) throw_damaged(leader.name());
}

Hdf5Group::Hdf5Group(Hdf5Input& input, std::string name)
    : Hdf5Object(input, std::move(name), false), children_(list(Kind::children)) {}

std::vector<std::string> Hdf5Group::list(Kind kind) const {
  std::vector<std::string> names;
  input().ask({kind}, name(), "", [&](Bytes bytes) { names.push_back(text_of(bytes)); });
  return names;
}

bool Hdf5Group::has(std::string_view child) const {
  return std::find(children_.begin(), children_.end(), child) != children_.end();
}

std::optional<Hdf5Group> Hdf5Group::group(const std::string& child) const {
  return has(child) ? std::optional(Hdf5Group(input(), name() + '/' + child)) : std::nullopt;
}

std::optional<Hdf5Dataset> Hdf5Group::dataset(std::initializer_list<const char*> names) const {
  for (const char* child : names) {
    if (has(child)) return Hdf5Dataset(input(), name() + '/' + child);
  }
  return std::nullopt;
}

bool looks_like_hdf5(const std::filesystem::path& path) {
  // A block of the user's own may come first, of 512 bytes times a power of two.
  constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
  InputFile file(path);
  for (std::size_t offset = 0; offset + signature.size() <= file.size();
       offset = std::max<std::size_t>(2 * offset, 512)) {
    if (file.read(offset, signature.size(), "signature") == signature) return true;
  }
  return false;
}

}  // namespace polyglow
