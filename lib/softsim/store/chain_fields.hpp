#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "softsim/store/layout.hpp"
#include "softsim/store/run_file.hpp"

/// The fields of a run that has chains (spec 6.8).
namespace softsim {

class ChainFields {
 public:
  /// `job` and `out` outlive it. A replay leaves out the clipping, which is analysis.
  ChainFields(const Job& job, const RunDimensions& d, bool has_clipping, FieldEmitter& out);

  /// `kept` are the rows of the block that are stored.
  void add(const Block& block, std::span<const std::size_t> kept);

 private:
  void add_clipping(const Block& block, std::span<const std::size_t> kept);

  const rig::Layout* layout_;
  FieldEmitter* out_;
  bool has_clipping_;
  std::vector<std::size_t> joints_;  ///< Their nodes.
  std::vector<std::size_t> bones_;   ///< That each is the tail of, or `none`.
  std::vector<std::size_t> humanoid_;
  FieldEmitter::Handle<double> position_;
  FieldEmitter::Handle<double> rotation_;
  FieldEmitter::Handle<std::int64_t> touched_;
  FieldEmitter::Handle<double> starts_;
  FieldEmitter::Handle<double> ends_;
  FieldEmitter::Handle<double> humanoid_position_;
  FieldEmitter::Handle<double> tail_depth_;
  FieldEmitter::Handle<double> shaft_depth_;
};

/// Keeps the job's model in the run, as one GLB, so that `export` can bake the motion onto it. Returns why it could
/// not, or nothing.
std::string emit_model(const Job& job, FieldEmitter& out);

/// That GLB, if the run has one.
std::optional<std::string> stored_model(RunFile& file);

}  // namespace softsim
