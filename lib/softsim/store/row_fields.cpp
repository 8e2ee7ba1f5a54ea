#include "softsim/store/row_fields.hpp"

#include <array>

namespace softsim {

RowFields::RowFields(const Job& job, std::int64_t every, const RunDimensions& d, bool has_analysis, FieldEmitter& out)
    : job_(&job),
      every_(every),
      out_(&out),
      vr_(job.model.has_vr_body() ? std::optional(VrFields(job.model.vr, d, out)) : std::nullopt),
      anchor_q8_(out.declare<std::int64_t>("/points/anchor_q8", {d.tick, d.q8_point, d.xyz}, "q8")),
      position_q8_(out.declare<std::int64_t>("/points/position_q8", {d.tick, d.q8_point, d.xyz}, "q8")),
      velocity_q8_(out.declare<std::int64_t>("/points/velocity_q8", {d.tick, d.q8_point, d.xyz}, "q8/tick")) {
  if (d.matched_point->size > 0) {
    offset_m_ = out.declare<double>("/points/offset_m", {d.tick, d.matched_point, d.xyz}, "m");
    relative_velocity_ = out.declare<double>("/points/relative_velocity_m_s", {d.tick, d.matched_point, d.xyz}, "m/s");
    asleep_ = out.declare<std::int64_t>("/points/asleep", {d.tick, d.matched_point});
  }
  anchor_m_ = out.declare<double>("/points/anchor_m", {d.tick, d.point, d.xyz}, "m");
  position_m_ = out.declare<double>("/points/position_m", {d.tick, d.point, d.xyz}, "m");
  if (job.model.has_rig()) chains_.emplace(job, d, has_analysis, out);
  if (job.model.has_bulk()) bulk_.emplace(job.model.bulk, d, out);
  checksum_ = out.declare<std::int64_t>("/points/checksum", {d.tick});
  time_ = out.declare<double>("/time", {d.tick}, "s");
  hash_ = out.declare<std::uint64_t>("/hash", {d.tick});
  state_hash_ = out.declare<std::uint64_t>("/input/state_hash", {d.input_tick});
  if (job.model.is_adaptive) substeps_ = out.declare<std::int64_t>("/input/substeps", {d.input_tick});
  out.set_role(Field::Role::given);
  input_position_ = out.declare<double>("/input/position_m", {d.input_tick, d.tracker, d.xyz}, "m");
  input_rotation_ = out.declare<double>(
      "/input/rotation", {d.input_tick, d.tracker, labelled("xyzw", std::array{"x", "y", "z", "w"})}, "1");
  out.set_role(Field::Role::replayed);
}

template <typename Number, typename Pick>
void RowFields::add_kept(Handle<Number> field, std::size_t count, const Pick& pick) {
  std::vector<Number> values(kept_.size() * count * std::tuple_size_v<decltype(pick(0, 0))>);
  auto next = values.begin();
  for (const std::size_t row : kept_) {
    for (std::size_t index = 0; index < count; ++index) next = std::ranges::copy(pick(row, index), next).out;
  }
  out_->append(field, values);
}

void RowFields::add(const Block& block) {
  add_input(block);
  kept_.clear();
  for (std::size_t row = 0; row < block.rows; ++row) {
    if (block.tick_of(row) % every_ == 0) kept_.push_back(row);
  }
  const Model& model = job_->model;
  const std::size_t slots = model.q8_points.size();
  const std::size_t members = model.matched_points.size();
  const auto anchor_q8 = [&](std::size_t row, std::size_t slot) { return block.anchors[row * slots + slot]; };
  const auto position_q8 = [&](std::size_t row, std::size_t slot) { return block.states[row * slots + slot].position; };
  const auto member = [&](std::size_t row, std::size_t slot) { return block.matched[row * members + slot]; };
  const auto anchor_m = [&](std::size_t row, const Point& point) {
    return point.is_matched() ? anchor_m_of(model, point, block.poses.subspan(row * model.trackers.size()))
                              : to_m(anchor_q8(row, point.slot), model.unit_m);
  };

  if (vr_) vr_->add(block, kept_);
  add_kept(anchor_q8_, slots, anchor_q8);
  add_kept(anchor_m_, model.points.size(),
           [&](std::size_t row, std::size_t point) { return to_array(anchor_m(row, model.points[point])); });
  add_kept(position_q8_, slots, position_q8);
  add_kept(position_m_, model.points.size(), [&](std::size_t row, std::size_t index) {
    const Point& point = model.points[index];
    return to_array(point.is_matched() ? anchor_m(row, point) + matched::to_vec(member(row, point.slot).motion.offset_m)
                                       : to_m(position_q8(row, point.slot), model.unit_m));
  });
  add_kept(velocity_q8_, slots,
           [&](std::size_t row, std::size_t slot) { return block.states[row * slots + slot].velocity; });
  add_kept(offset_m_, members, [&](std::size_t row, std::size_t slot) {
    return to_array(matched::to_vec(member(row, slot).motion.offset_m));
  });
  add_kept(relative_velocity_, members, [&](std::size_t row, std::size_t slot) {
    return to_array(matched::to_vec(member(row, slot).motion.velocity_m_s));
  });
  add_kept(asleep_, members, [&](std::size_t row, std::size_t slot) {
    return std::array{has(member(row, slot).marks, mark::asleep) ? 1 : 0};
  });
  if (chains_) chains_->add(block, kept_);
  if (bulk_) bulk_->add(block, kept_);
  add_kept(checksum_, 1, [&](std::size_t row, std::size_t) {
    return std::array{q8::checksum(block.states.subspan(row * slots, slots))};
  });
  add_kept(time_, 1, [&](std::size_t row, std::size_t) { return std::array{job_->time_s(block.tick_of(row))}; });
  add_kept(hash_, 1, [&](std::size_t row, std::size_t) { return std::array{block.hashes[row]}; });
}

void RowFields::add_input(const Block& block) {
  std::vector<double> reals;
  reals.reserve(4 * block.input.size());
  for (const auto& [p, q] : block.input) reals.insert(reals.end(), {p.x, p.y, p.z});
  out_->append(input_position_, reals);
  reals.clear();
  for (const auto& [p, q] : block.input) reals.insert(reals.end(), {q.x, q.y, q.z, q.w});
  out_->append(input_rotation_, reals);
  out_->append(state_hash_, {block.hashes.begin(), block.hashes.end()});
  if (job_->model.is_adaptive) out_->append(substeps_, {block.adaptive_counts.begin(), block.adaptive_counts.end()});
}

}  // namespace softsim
