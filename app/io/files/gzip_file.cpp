#include "app/io/files/gzip_file.hpp"

#include <zlib.h>

#include <utility>

#include "app/io/files/input_file.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {

GzipFile::GzipFile(const std::filesystem::path& path, std::function<void(double)> on_progress)
    : size_(InputFile(path).size()),
      file_(gzopen(path.string().c_str(), "rb"), gzclose),
      on_progress_(std::move(on_progress)) {
  if (!file_) throw InputError("cannot open it; check its name");
}

void GzipFile::append_to(std::string& bytes, std::size_t most) {
  const std::size_t start = bytes.size();
  bytes.resize(start + most);
  const int count = gzread(file_.get(), &bytes[start], static_cast<unsigned>(most));
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) throw InputError("cannot read it to its end; copy or write it again");
  if (status != Z_OK || count < 0)
    throw InputError("its gzip stream is cut short or damaged; copy or write it again");
  bytes.resize(start + static_cast<std::size_t>(count));
  if (on_progress_)
    on_progress_(std::min(static_cast<double>(gzoffset(file_.get())) / static_cast<double>(size_), 1.0));
}

std::optional<std::size_t> GzipFile::plain_size() const {
  return gzdirect(file_.get()) != 0 && std::in_range<z_off_t>(size_) ? std::optional(size_) : std::nullopt;
}

void GzipFile::seek(std::size_t offset) {
  if (gzseek(file_.get(), static_cast<z_off_t>(offset), SEEK_SET) < 0)
    throw InputError("cannot read it to its end; copy or write it again");
}

}  // namespace polyglow
