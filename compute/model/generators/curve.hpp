#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace polyglow {

/// A piecewise linear function through points that are added in ascending x. It is constant beyond its ends.
class Curve {
 public:
  void add(double x, double y) {
    x_.push_back(x);
    y_.push_back(y);
  }

  double operator()(double x) const {
    if (x <= x_.front()) return y_.front();
    if (x >= x_.back()) return y_.back();
    // The arguments are random, so the branches of std::upper_bound would mostly be mispredicted.
    std::size_t above = 1;
    for (std::size_t left = x_.size() - 1; left > 1; left -= left / 2)
      above += static_cast<std::size_t>(x_[above + left / 2 - 1] <= x) * (left / 2);
    return std::lerp(y_[above - 1], y_[above], (x - x_[above - 1]) / (x_[above] - x_[above - 1]));
  }

  [[nodiscard]] double last_x() const { return x_.back(); }

 private:
  std::vector<double> x_;
  std::vector<double> y_;
};

}  // namespace polyglow
