#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "softsim/store/layout.hpp"

/// The fields of a run that has a VR body (spec 6.9).
namespace softsim {

class VrFields {
 public:
  /// `model` and `out` outlive it.
  VrFields(const vr::Model& model, const RunDimensions& d, FieldEmitter& out);

  /// `kept` are the rows of the block that are stored.
  void add(const Block& block, std::span<const std::size_t> kept) const;

 private:
  /// `pick(state, index)` gives an array for each of `indices`.
  template <typename Pick>
  void declare(const char* name, const Dimensions& dimensions, const char* units, std::vector<std::size_t> indices,
               Pick pick);

  FieldEmitter* out_;
  std::vector<std::function<void(std::span<const vr::State>, std::span<const std::size_t>)>> writers_;
};

void emit_vr_events(const vr::Model& model, std::span<const vr::Event> events, const RunDimensions& d,
                    FieldEmitter& out);

}  // namespace softsim
