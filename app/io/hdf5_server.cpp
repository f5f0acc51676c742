#include "app/io/hdf5_server.hpp"

#include <fmt/format.h>
#include <hdf5.h>

#include <cstring>
#include <filesystem>

#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_attribute_values = 4096;
constexpr std::size_t max_children = 10000;
/// Processor time for one request, and more for each million values in a chunk.
constexpr int patience_seconds = 5;

bool is_numeric(const Hdf5Handle& type) {
  const H5T_class_t kind = H5Tget_class(type.id());
  return kind == H5T_INTEGER || kind == H5T_FLOAT;
}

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

fs::path file_of(const Hdf5Handle& dataset) {
  std::array<char, 4096> name{};
  H5Fget_name(dataset.id(), name.data(), name.size());
  return name.data();
}

void give_path(const fs::path& path, const Channel& channel) {
  const std::string text = path.string();
  channel.send(hdf5_data, std::as_bytes(std::span(text)));
}

/// Of a virtual dataset. The library gives zeros for a source that is missing.
void require_sources(const Hdf5Handle& dataset, const Hdf5Handle& creation, const Channel& channel) {
  const fs::path own = file_of(dataset);
  const Hdf5Handle access = unlocked_access();
  std::array<char, 4096> name{};
  std::size_t sources = 0;
  checked_hdf5(H5Pget_virtual_count(creation.id(), &sources), dataset.name());
  for (std::size_t source = 0; source < sources; ++source) {
    ChildProcess::allow_seconds(patience_seconds);
    checked_hdf5(H5Pget_virtual_filename(creation.id(), source, name.data(), name.size()), dataset.name());
    const fs::path given = name.data();
    fs::path part = given == "." ? own : own.parent_path() / given;
    std::error_code absent;
    if (!fs::exists(part, absent)) part = own.parent_path() / given.filename();
    if (!fs::is_regular_file(part, absent)) {
      throw InputError(fmt::format("{} is stored in '{}', which is missing; put that beside it",
                                   dataset.name(), given.string()));
    }
    checked_hdf5(H5Pget_virtual_dsetname(creation.id(), source, name.data(), name.size()), dataset.name());
    const std::string place = fmt::format("{} in its part '{}'", name.data(), part.string());
    const Hdf5Handle file(H5Fopen(part.string().c_str(), H5F_ACC_RDONLY, access.id()), place);
    const Hdf5Handle stored(H5Dopen2(file.id(), name.data(), H5P_DEFAULT), place);
    give_path(part, channel);
  }
}

bool is_written(const Hdf5Handle& dataset, const Hdf5Handle& creation, Extent extent) {
  if (const auto chunk = chunk_of(creation)) {
    const Hdf5Handle space(H5Dget_space(dataset.id()), dataset.name());
    hsize_t chunks = 0;
    checked_hdf5(H5Dget_num_chunks(dataset.id(), space.id(), &chunks), dataset.name());
    return chunks >= ((extent[0] - 1) / (*chunk)[0] + 1) * ((extent[1] - 1) / (*chunk)[1] + 1);
  }
  const Hdf5Handle file(H5Iget_file_id(dataset.id()), dataset.name());
  const Hdf5Handle type(H5Dget_type(dataset.id()), dataset.name());
  hsize_t file_bytes = 0;
  checked_hdf5(H5Fget_filesize(file.id(), &file_bytes), dataset.name());
  return extent[0] * extent[1] * H5Tget_size(type.id()) <=
         std::min(H5Dget_storage_size(dataset.id()), file_bytes);
}

void require(const Hdf5Handle& dataset, Extent wanted, const Channel& channel) {
  const std::string& name = dataset.name();
  const Extent extent = extent_of(dataset);
  if (extent != wanted) {
    throw InputError(
        fmt::format("{} has {} by {} values, but the header promises {} by {}; write the file again", name,
                    extent[0], extent[1], wanted[0], wanted[1]));
  }
  if (!is_numeric({H5Dget_type(dataset.id()), name}))
    throw InputError(name + " does not hold numbers; write the file again");
  give_path(file_of(dataset), channel);
  const Hdf5Handle creation(H5Dget_create_plist(dataset.id()), name);
  if (H5Pget_layout(creation.id()) == H5D_VIRTUAL) return require_sources(dataset, creation, channel);
  if (extent[0] > 0 && !is_written(dataset, creation, extent))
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
  const std::string place = fmt::format("{}/{}", group.name(), attribute);
  if (checked_hdf5(H5Aexists(group.id(), attribute.c_str()), place) == 0) return;
  const Hdf5Handle opened(H5Aopen(group.id(), attribute.c_str(), H5P_DEFAULT), place);
  const Hdf5Handle space(H5Aget_space(opened.id()), place);
  const auto count = static_cast<std::size_t>(H5Sget_simple_extent_npoints(space.id()));
  if (count == 0 || count > max_attribute_values || !is_numeric({H5Aget_type(opened.id()), place})) return;
  std::vector<double> values(count);
  checked_hdf5(H5Aread(opened.id(), H5T_NATIVE_DOUBLE, values.data()), place);
  channel.send(hdf5_data, std::as_bytes(std::span(values)));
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
    const auto group = [&] {
      return Hdf5Handle(H5Gopen2(file_.value().id(), name.c_str(), H5P_DEFAULT), name);
    };
    switch (request.kind) {
      case Hdf5Request::Kind::open:
        return open(name);
      case Hdf5Request::Kind::children:
        return give_children(group(), channel_);
      case Hdf5Request::Kind::numbers:
        return give_numbers(group(), attribute, channel_);
      case Hdf5Request::Kind::describe:
        return give_description(dataset(name), channel_);
      case Hdf5Request::Kind::require:
        return require(dataset(name), {request.rows, request.width}, channel_);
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

  void open(const std::string& path) {
    file_.reset();
    // Closing a handle would clear the reason for a failure.
    const Hdf5Handle access = unlocked_access();
    file_.emplace(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.id()), "it");
  }

  [[nodiscard]] Hdf5Handle dataset(const std::string& name, hid_t access = H5P_DEFAULT) const {
    return {H5Dopen2(file_.value().id(), name.c_str(), access), name};
  }

  void queue(const std::string& name, const Hdf5Request& request) {
    // A cache of two rows of chunks unpacks none twice.
    const Extent chunk =
        chunk_of({H5Dget_create_plist(dataset(name).id()), name}).value_or(Extent{1U << 20U, 1});
    const std::size_t values = chunk[0] * (request.width + chunk[1]);
    const Hdf5Handle access(H5Pcreate(H5P_DATASET_ACCESS), name);
    H5Pset_chunk_cache(access.id(), 1009, 2 * values * sizeof(double), 1);
    queued_.push_back(
        {dataset(name, access.id()), request, patience_seconds + static_cast<int>(values / 1'000'000)});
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
  std::optional<Hdf5Handle> file_;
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
      ChildProcess::allow_seconds(patience_seconds);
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
