#include "compute/gravity/force_checker.hpp"

namespace polyglow {

ForceChecker::ForceChecker(const Device& device, const Gravity& gravity, KernelForm form)
    : device_(device),
      reference_(device, gravity, form),
      compare_(device.build("tree_results.cl", Precision::fp32), "relative_errors") {}

std::optional<std::vector<double>> ForceChecker::errors(const DeviceState& state, const cl::Buffer& sources,
                                                        std::size_t source_count,
                                                        std::span<const std::size_t> rows,
                                                        Interlude& interlude) {
  const Share share = state.share();
  std::vector<cl_uint> own;
  for (const std::size_t row : rows) {
    if (row >= share.first && row < share.end()) own.push_back(static_cast<cl_uint>(row));
  }
  if (own.empty()) return std::vector<double>();

  const cl::Buffer targets = device_.upload(own.data(), own.size() * sizeof(cl_uint));
  const cl::Buffer truths = device_.allocate(own.size() * sizeof(cl_float4));
  const cl::Buffer unused;
  if (!reference_.evaluate(
          {sources, source_count, targets, own.size(), truths, false, unused, false, share, unused},
          interlude)) {
    return std::nullopt;
  }
  std::vector<cl_float> errors(own.size());
  const cl::Buffer result = device_.allocate(errors.size() * sizeof(cl_float));
  device_.launch(compare_, {own.size()}, targets, own.size(), truths, state[Column::force], share.first,
                 result);
  device_.queue().enqueueReadBuffer(result, CL_TRUE, 0, errors.size() * sizeof(cl_float), errors.data());
  return std::vector<double>(errors.begin(), errors.end());
}

}  // namespace polyglow
