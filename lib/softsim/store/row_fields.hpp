#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "softsim/store/bulk_fields.hpp"
#include "softsim/store/chain_fields.hpp"
#include "softsim/store/vr_fields.hpp"

namespace softsim {

/// The fields that grow with a run. They are declared in the order in which a verifier prefers differences (spec 6.5).
class RowFields {
 public:
  /// `job` and `out` outlive it.
  RowFields(const Job& job, std::int64_t every, const RunDimensions& d, bool has_analysis, FieldEmitter& out);

  void add(const Block& block);

 private:
  template <typename Number>
  using Handle = FieldEmitter::Handle<Number>;

  void add_input(const Block& block);

  /// `pick(row, index)` gives an array for each kept row and each index under `count`.
  template <typename Number, typename Pick>
  void add_kept(Handle<Number> field, std::size_t count, const Pick& pick);

  const Job* job_;
  std::int64_t every_;
  FieldEmitter* out_;
  std::optional<VrFields> vr_;
  Handle<std::int64_t> anchor_q8_;
  Handle<std::int64_t> position_q8_;
  Handle<std::int64_t> velocity_q8_;
  Handle<double> offset_m_;
  Handle<double> relative_velocity_;
  Handle<std::int64_t> asleep_;
  Handle<double> anchor_m_;
  Handle<double> position_m_;
  Handle<std::int64_t> checksum_;
  Handle<double> time_;
  Handle<std::uint64_t> hash_;
  Handle<std::uint64_t> state_hash_;
  Handle<std::int64_t> substeps_;
  Handle<double> input_position_;
  Handle<double> input_rotation_;
  std::optional<ChainFields> chains_;
  std::optional<BulkFields> bulk_;
  std::vector<std::size_t> kept_;  ///< The rows of the block that are stored.
};

}  // namespace softsim
