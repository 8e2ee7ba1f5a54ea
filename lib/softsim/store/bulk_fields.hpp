#pragma once

#include <cstddef>
#include <span>

#include "softsim/store/layout.hpp"

/// The fields of a run that has particles, tissues or detail levels (spec 6.10).
namespace softsim {

class BulkFields {
 public:
  /// `model` and `out` outlive it.
  BulkFields(const bulk::Model& model, const RunDimensions& d, FieldEmitter& out);

  /// `kept` are the rows of the block that are stored.
  void add(const Block& block, std::span<const std::size_t> kept) const;

 private:
  void declare_particles(const RunDimensions& d);
  void declare_tissues(const RunDimensions& d);

  const bulk::Model* model_;
  FieldEmitter* out_;
  std::array<FieldEmitter::Handle<double>, 5> vectors_;  ///< Two of the particles, and three of the tissues.
  FieldEmitter::Handle<std::int64_t> levels_;
};

void emit_bulk_events(const bulk::Model& model, const BulkTally& tally, FieldEmitter& out);

/// "TISSUE.7".
std::string vertex_name(const bulk::tissue::Model& tissue, std::size_t vertex);

}  // namespace softsim
