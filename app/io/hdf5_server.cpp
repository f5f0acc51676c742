#include "app/io/hdf5_server.hpp"

#include <fmt/format.h>
#include <hdf5.h>

#include <cstring>
#include <filesystem>

#include "app/io/hdf5_parts.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_children = 10000;

/// Rows and width.
using Extent = std::array<hsize_t, 2>;

Extent extent_of(const Hdf5Handle& dataset) {
  const Hdf5Handle space(H5Dget_space(dataset.id()), dataset.name());
  const int rank = H5Sget_simple_extent_ndims(space.id());
  if (rank != 1 && rank != 2)
    throw InputError(
        fmt::format("{} has {} dimensions; give it a row for each particle", dataset.name(), rank));
  Extent extent{0, 1};
  H5Sget_simple_extent_dims(space.id(), extent.data(), nullptr);
  return extent;
}

std::optional<Extent> chunk_of(const Hdf5Handle& creation) {
  Extent chunk{1, 1};
  if (H5Pget_layout(creation.id()) != H5D_CHUNKED) return std::nullopt;
  checked_hdf5(H5Pget_chunk(creation.id(), 2, chunk.data()), creation.name());
  return Extent{std::max<hsize_t>(chunk[0], 1), std::max<hsize_t>(chunk[1], 1)};
}

void give_path(const fs::path& path, const Channel& channel) {
  const std::string text = path.string();
  channel.send(hdf5_data, std::as_bytes(std::span(text)));
}

bool is_written(const Hdf5Handle& dataset, const Hdf5Handle& creation, Extent extent,
                std::uintmax_t file_bytes) {
  if (const auto chunk = chunk_of(creation)) {
    const Hdf5Handle space(H5Dget_space(dataset.id()), dataset.name());
    hsize_t chunks = 0;
    checked_hdf5(H5Dget_num_chunks(dataset.id(), space.id(), &chunks), dataset.name());
    return chunks >= ((extent[0] - 1) / (*chunk)[0] + 1) * ((extent[1] - 1) / (*chunk)[1] + 1);
  }
  const Hdf5Handle type(H5Dget_type(dataset.id()), dataset.name());
  return extent[0] * extent[1] * H5Tget_size(type.id()) <=
         std::min<std::uintmax_t>(H5Dget_storage_size(dataset.id()), file_bytes);
}

void require(const Hdf5Snapshot& snapshot, const std::string& name, Extent wanted, const Channel& channel) {
  const Hdf5Handle dataset = snapshot.dataset(name);
  const std::vector<fs::path> files = snapshot.files_of(dataset);
  const Extent extent = extent_of(dataset);
  if (extent != wanted) {
    throw InputError(
        fmt::format("{} has {} by {} values, but the header promises {} by {}; write the file again", name,
                    extent[0], extent[1], wanted[0], wanted[1]));
  }
  if (!is_hdf5_number({H5Dget_type(dataset.id()), name}))
    throw InputError(name + " does not hold numbers; write the file again");
  std::uintmax_t file_bytes = 0;
  for (const fs::path& file : files) {
    give_path(file, channel);
    file_bytes += fs::file_size(file);
  }
  const Hdf5Handle creation(H5Dget_create_plist(dataset.id()), name);
  if (H5Pget_layout(creation.id()) == H5D_VIRTUAL) return;
  if (extent[0] > 0 && !is_written(dataset, creation, extent, file_bytes))
    throw InputError(
        fmt::format("{} has {} rows, but not all were written; write the file again", name, extent[0]));
}

void give_children(const Hdf5Handle& group, const Channel& channel) {
  std::vector<std::string> names;
  const auto add = [](hid_t, const char* child, const H5L_info_t*, void* list) {
    auto& found = *static_cast<std::vector<std::string>*>(list);
    found.emplace_back(child);
    return found.size() < max_children ? 0 : 1;
  };
  checked_hdf5(H5Literate(group.id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names), group.name());
  for (const std::string& name : names) channel.send(hdf5_data, std::as_bytes(std::span(name)));
}

void give_numbers(const Hdf5Handle& group, const std::string& attribute, const Channel& channel) {
  const std::vector<double> values = hdf5_numbers(group, attribute);
  if (!values.empty()) channel.send(hdf5_data, std::as_bytes(std::span(values)));
}

void give_description(const Hdf5Handle& dataset, const Channel& channel) {
  const Hdf5Handle type(H5Dget_type(dataset.id()), dataset.name());
  const bool is_unsigned = H5Tget_class(type.id()) == H5T_INTEGER && H5Tget_sign(type.id()) == H5T_SGN_NONE;
  const std::array<std::size_t, 2> facts{extent_of(dataset)[0], is_unsigned ? 1U : 0U};
  channel.send(hdf5_data, std::as_bytes(std::span(facts)));
}

class Server {
 public:
  Server(Channel& channel, std::span<std::byte> shared) : channel_(channel), shared_(shared) {}

  void answer(const Hdf5Request& request, const std::string& object, const std::string& attribute) {
    const std::string name = object.empty() ? "/" : object;
    switch (request.kind) {
      case Hdf5Request::Kind::open:
        file_.emplace(name);
        return;
      case Hdf5Request::Kind::children:
        return give_children(file_.value().group(name), channel_);
      case Hdf5Request::Kind::numbers:
        return give_numbers(file_.value().group(name), attribute, channel_);
      case Hdf5Request::Kind::describe:
        return give_description(file_.value().dataset(name), channel_);
      case Hdf5Request::Kind::require:
        return require(file_.value(), name, {request.rows, request.width}, channel_);
      case Hdf5Request::Kind::queue:
        return queue(name, request);
      case Hdf5Request::Kind::read:
        return read(request.rows);
    }
  }

 private:
  struct Queued {
    Hdf5Handle dataset;
    Hdf5Request request;
    int seconds;
  };

  void queue(const std::string& name, const Hdf5Request& request) {
    // A cache of two rows of chunks unpacks none twice.
    const Extent chunk = chunk_of({H5Dget_create_plist(file_.value().dataset(name).id()), name})
                             .value_or(Extent{1U << 20U, 1});
    const std::size_t values = chunk[0] * (request.width + chunk[1]);
    queued_.push_back({file_.value().dataset(name, 2 * values * sizeof(double)), request,
                       hdf5_patience_seconds + static_cast<int>(values / 1'000'000)});
  }

  void read(std::size_t rows) {
    const std::vector<Queued> queued = std::exchange(queued_, {});
    const std::size_t batches = (rows + Hdf5Slots::rows - 1) / Hdf5Slots::rows;
    for (std::size_t batch = 0; batch < batches + Hdf5Slots::count; ++batch) {
      if (batch >= Hdf5Slots::count && !channel_.receive()) return;
      if (batch >= batches) continue;
      const std::size_t first = batch * Hdf5Slots::rows;
      for (std::size_t i = 0; i < queued.size(); ++i) {
        const auto& [dataset, request, seconds] = queued[i];
        ChildProcess::allow_seconds(seconds);
        const Hdf5Rows own(dataset, first, std::min(Hdf5Slots::rows, rows - first), request.width);
        checked_hdf5(H5Dread(dataset.id(), hdf5_type(request.as), own.in_memory.id(), own.in_file.id(),
                             H5P_DEFAULT, Hdf5Slots::place(shared_, batch, i)),
                     dataset.name());
      }
      channel_.send(hdf5_data, {});
    }
  }

  Channel& channel_;
  std::span<std::byte> shared_;
  std::optional<Hdf5Snapshot> file_;
  std::vector<Queued> queued_;
};

}  // namespace

void serve_hdf5(Channel& channel, std::span<std::byte> shared) {
  // Where the child is a thread, others use the library between its answers.
  std::optional<Server> server(std::in_place, channel, shared);
  const std::shared_ptr<void> closing(nullptr, [&](void*) {
    const auto lock = enter_hdf5();
    server.reset();
  });
  const auto text = [&] { return text_of(channel.receive().value().bytes); };
  try {
    while (const auto message = channel.receive()) {
      Hdf5Request request;
      std::memcpy(&request, message->bytes.data(), sizeof request);
      const std::string object = text();
      const std::string attribute = text();
      ChildProcess::allow_seconds(hdf5_patience_seconds);
      const auto lock = enter_hdf5();
      server->answer(request, object, attribute);
      channel.send(hdf5_done, {});
    }
  } catch (const InputError& error) {
    channel.send(hdf5_fault, std::as_bytes(std::span(std::string_view(error.what()))));
    // Closing with messages unread could discard that one.
    while (channel.receive()) {
    }
  }
}

}  // namespace polyglow
