#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "softsim/trace/gltf_file.hpp"

namespace softsim {

/// A translation, a rotation or a scale against time, as a glTF sampler gives it.
class Curve {
 public:
  /// A `width` of 4 makes it a rotation.
  Curve(const GltfFile& file, const tinygltf::AnimationSampler& sampler, std::size_t width);

  /// They never fall.
  [[nodiscard]] const std::vector<double>& times_s() const { return times_s_; }

  /// Whether straight lines between its keys would misdraw it.
  [[nodiscard]] bool is_curved() const { return is_cubic_ || (is_stepped_ && times_s_.size() > 2); }

  /// The first and last keys hold before and after. A rotation has norm 1, unless its keys are zero.
  [[nodiscard]] std::array<double, 4> at(double time_s) const;

 private:
  /// `part` is 0 for a cubic key's tangent in, 1 for the value and 2 for the tangent out.
  [[nodiscard]] std::array<double, 4> key(std::size_t index, std::size_t part = 1) const;

  std::size_t width_;
  bool is_cubic_;
  bool is_stepped_;
  std::vector<double> times_s_;
  std::vector<double> values_;
};

}  // namespace softsim
