#include "compute/gravity/fmm/sample_rows.hpp"

#include <cmath>

namespace polyglow {

SampleRows::SampleRows(const Device& device, const Tree& tree)
    : device_(device),
      tree_(tree),
      program_(device.build("sample_rows.cl", Precision::fp32)),
      find_leaves_(program_, "find_sampled_leaves"),
      read_forces_(program_, "read_sampled_forces"),
      set_sizes_(program_, "set_sampled_sizes") {}

void SampleRows::set_rows(std::span<const cl_uint> rows) {
  count_ = rows.size();
  rows_.write(device_, rows);
  values_.reserve(device_, count_ * sizeof(Quad));
}

void SampleRows::find_leaves() {
  device_.launch(find_leaves_, {count_}, rows_.get(), count_, tree_.places(), tree_.leaves_so_far(),
                 values_.get());
  std::vector<cl_uint> leaves = device_.read_all<cl_uint>(values_.get(), count_);
  std::ranges::sort(leaves);
  leaves.erase(std::unique(leaves.begin(), leaves.end()), leaves.end());
  leaf_count_ = leaves.size();
  leaves_.write(device_, std::span<const cl_uint>(leaves));
}

void SampleRows::mark_due(const Shard& state, std::span<const float> sizes) {
  device_.fill(state.acceleration_sizes(), HUGE_VALF, 0, state.count() * sizeof(float));
  device_.launch(set_sizes_, {count_}, rows_.get(), count_, values_.write(device_, sizes),
                 state.acceleration_sizes());
}

SampleForces SampleRows::read(const cl::Buffer& forces, bool sorted) {
  device_.launch(read_forces_, {count_}, rows_.get(), count_, tree_.places(), static_cast<cl_uint>(sorted),
                 forces, values_.get());
  const std::vector<glm::vec4> found = device_.read_all<glm::vec4>(values_.get(), count_);
  return {found.begin(), found.end()};
}

}  // namespace polyglow
