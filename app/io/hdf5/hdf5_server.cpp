#include "app/io/hdf5/hdf5_server.hpp"

#include <fmt/format.h>
#include <hdf5.h>

#include <cstring>
#include <filesystem>

#include "app/io/formats/hdf5/hdf5_parts.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_children = 10000;
constexpr std::size_t longest_text = 1024;

/// Rows and width.
using Extent = std::array<hsize_t, 2>;

Extent extent_of(const Hdf5Handle& dataset) {
  const Hdf5Handle space(H5Dget_space(dataset.id()), dataset.name());
  const int rank = H5Sget_simple_extent_ndims(space.id());
  if (rank > 2 || rank < 0)
    throw InputError(
        fmt::format("{} has {} dimensions; give it a row for each particle", dataset.name(), rank));
  Extent extent{H5Sget_simple_extent_type(space.id()) == H5S_SCALAR ? 1U : 0U, 1};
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
    throw InputError(fmt::format("{} has {} by {} values, where {} by {} are needed; write the file again",
                                 name, extent[0], extent[1], wanted[0], wanted[1]));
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

/// With a kind, only the objects of that kind that are stored there.
void give_children(const Hdf5Handle& group, std::optional<H5I_type_t> kind, const Channel& channel) {
  using Links = std::vector<std::pair<std::string, H5L_type_t>>;
  Links links;
  const auto add = [](hid_t, const char* child, const H5L_info_t* link, void* list) {
    auto& found = *static_cast<Links*>(list);
    found.emplace_back(child, link->type);
    return found.size() < max_children ? 0 : 1;
  };
  checked_hdf5(H5Literate(group.id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &links), group.name());
  for (const auto& [name, link] : links) {
    if (kind && (link != H5L_TYPE_HARD ||
                 H5Iget_type(Hdf5Handle(H5Oopen(group.id(), name.c_str(), H5P_DEFAULT), name).id()) != kind))
      continue;
    channel.send(hdf5_data, std::as_bytes(std::span(name)));
  }
}

void give_numbers(const Hdf5Handle& object, const std::string& attribute, const Channel& channel) {
  const std::vector<double> values = hdf5_numbers(object, attribute);
  if (!values.empty()) channel.send(hdf5_data, std::as_bytes(std::span(values)));
}

void give_text(const Hdf5Handle& object, const std::string& attribute, const Channel& channel) {
  const std::string place = fmt::format("{}/{}", object.name(), attribute);
  if (checked_hdf5(H5Aexists(object.id(), attribute.c_str()), place) == 0) return;
  const Hdf5Handle opened(H5Aopen(object.id(), attribute.c_str(), H5P_DEFAULT), place);
  const Hdf5Handle type(H5Aget_type(opened.id()), place);
  const Hdf5Handle space(H5Aget_space(opened.id()), place);
  if (H5Tget_class(type.id()) != H5T_STRING || H5Sget_simple_extent_npoints(space.id()) != 1 ||
      H5Tget_size(type.id()) > longest_text)
    return;
  std::string text(H5Tget_size(type.id()), '\0');
  if (H5Tis_variable_str(type.id()) > 0) {
    char* held = nullptr;
    checked_hdf5(H5Aread(opened.id(), type.id(), static_cast<void*>(&held)), place);
    text = held == nullptr ? "" : held;
    H5free_memory(held);
  } else {
    checked_hdf5(H5Aread(opened.id(), type.id(), text.data()), place);
  }
  text.resize(std::min({text.find('\0'), text.size(), longest_text}));
  channel.send(hdf5_data, std::as_bytes(std::span(text)));
}

void give_description(const Hdf5Handle& dataset, const Channel& channel) {
  const Hdf5Handle type(H5Dget_type(dataset.id()), dataset.name());
  const Hdf5Handle space(H5Dget_space(dataset.id()), dataset.name());
  Hdf5Facts facts{
      .rank = static_cast<std::size_t>(checked_hdf5(H5Sget_simple_extent_ndims(space.id()), dataset.name())),
      .value_bytes = H5Tget_size(type.id()),
      .is_number = is_hdf5_number(type),
      .is_integer = H5Tget_class(type.id()) == H5T_INTEGER};
  facts.is_unsigned = facts.is_integer && H5Tget_sign(type.id()) == H5T_SGN_NONE;
  if (facts.rank <= 2) {
    const Extent extent = extent_of(dataset);
    facts.rows = extent[0];
    facts.width = extent[1];
  }
  channel.send(hdf5_data, std::as_bytes(std::span(&facts, 1)));
}

Hdf5Block block_of(const Hdf5Handle& dataset, const Hdf5Request& request, std::size_t first,
                   std::size_t count) {
  if (request.only_row) return {dataset, {*request.only_row, first}, {1, count}};
  return {dataset, {first, request.only_column.value_or(0)}, {count, request.width}};
}

class Server {
 public:
  Server(Channel& channel, std::span<std::byte> shared) : channel_(channel), shared_(shared) {}

  void answer(const Hdf5Request& request, const std::string& object, const std::string& attribute) {
    const std::string name = object.empty() ? "/" : object;
    const auto holder = [&] {
      return request.of_dataset ? file_.value().dataset(name) : file_.value().group(name);
    };
    switch (request.kind) {
      case Hdf5Request::Kind::open:
        file_.emplace(name);
        return;
      case Hdf5Request::Kind::children:
        return give_children(holder(), std::nullopt, channel_);
      case Hdf5Request::Kind::groups:
        return give_children(holder(), H5I_GROUP, channel_);
      case Hdf5Request::Kind::datasets:
        return give_children(holder(), H5I_DATASET, channel_);
      case Hdf5Request::Kind::numbers:
        return give_numbers(holder(), attribute, channel_);
      case Hdf5Request::Kind::text:
        return give_text(holder(), attribute, channel_);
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
        const Hdf5Block own = block_of(dataset, request, first, std::min(Hdf5Slots::rows, rows - first));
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
