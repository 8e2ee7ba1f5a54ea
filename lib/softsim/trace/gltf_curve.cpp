#include "softsim/trace/gltf_curve.hpp"

#include <algorithm>

#include "softsim/core/text.hpp"
#include "softsim/math/vec.hpp"

namespace softsim {
namespace {

Quat unit_quaternion(const std::array<double, 4>& v) { return normalise({v[0], v[1], v[2], v[3]}); }

}  // namespace

Curve::Curve(const GltfFile& file, const tinygltf::AnimationSampler& sampler, std::size_t width)
    : width_(width),
      is_cubic_(sampler.interpolation == "CUBICSPLINE"),
      is_stepped_(sampler.interpolation == "STEP"),
      times_s_(file.read(sampler.input, 1)),
      values_(file.read(sampler.output, width)) {
  if (!is_cubic_ && !is_stepped_ && sampler.interpolation != "LINEAR") {
    file.fail(in_quotes(sampler.interpolation) + " is not an interpolation");
  }
  if (values_.size() != times_s_.size() * width * (is_cubic_ ? 3 : 1))
    file.fail("a sampler's times and values differ in number");
  if (!std::ranges::is_sorted(times_s_)) file.fail("a sampler's time runs backwards");
}

std::array<double, 4> Curve::key(std::size_t index, std::size_t part) const {
  std::array<double, 4> value{};
  std::copy_n(&values_[(is_cubic_ ? 3 * index + part : index) * width_], width_, value.begin());
  return value;
}

std::array<double, 4> Curve::at(double time_s) const {
  const auto next = static_cast<std::size_t>(std::ranges::upper_bound(times_s_, time_s) - times_s_.begin());
  std::array<double, 4> value = key(std::max<std::size_t>(next, 1) - 1);
  if (next > 0 && next < times_s_.size() && !is_stepped_ && time_s > times_s_[next - 1]) {
    const double span_s = times_s_[next] - times_s_[next - 1];
    const double t = (time_s - times_s_[next - 1]) / span_s;
    const std::array<double, 4> end = key(next);
    if (width_ == 4 && !is_cubic_) {
      const Quat a = unit_quaternion(value);
      const Quat b = unit_quaternion(end);
      return to_array(slerp(a, dot(a, b) < 0 ? -b : b, t));
    }
    const std::array<double, 4> leaving = key(next - 1, 2);
    const std::array<double, 4> arriving = key(next, 0);
    for (std::size_t part = 0; part < width_; ++part) {
      const double rise = end.at(part) - value.at(part);
      const double tangents = span_s * t * (1 - t) * (leaving.at(part) * (1 - t) - arriving.at(part) * t);
      value.at(part) += is_cubic_ ? rise * t * t * (3 - 2 * t) + tangents : rise * t;
    }
  }
  return width_ == 4 ? to_array(unit_quaternion(value)) : value;
}

}  // namespace softsim
