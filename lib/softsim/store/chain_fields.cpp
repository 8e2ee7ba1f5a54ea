#include "softsim/store/chain_fields.hpp"

#include <algorithm>
#include <cstring>

#include "softsim/probe/clipping.hpp"

namespace softsim {
namespace {

constexpr std::size_t block_words = 512;

}  // namespace

ChainFields::ChainFields(const Job& job, const RunDimensions& d, bool has_clipping, FieldEmitter& out)
    : layout_(&job.model.chains.layout), out_(&out), has_clipping_(has_clipping) {
  const rig::Rig& rig = layout_->rig;
  std::vector<std::string> names;
  std::vector<std::string> chains;
  std::vector<std::int64_t> parents;
  for (std::size_t chain = 0; chain < rig.chains.size(); ++chain) {
    for (std::size_t level = 0; level < rig.chains[chain].joints.size(); ++level) {
      parents.push_back(level == 0 ? -1 : std::ssize(joints_) - 1);
      joints_.push_back(rig.chains[chain].joints[level]);
      bones_.push_back(level == 0 ? rig::none : layout_->strands[chain].first + level - 1);
      names.push_back(rig.nodes[joints_.back()].name);
      chains.push_back(rig.chains[chain].name);
    }
  }
  const auto joint = labelled("joint", names);
  out.put_text("/chains/name", {joint}, names);
  out.put_text("/chains/chain", {joint}, chains);
  out.put("/chains/parent", {joint}, parents);
  position_ = out.declare<double>("/chains/position_m", {d.tick, joint, d.xyz}, "m");
  rotation_ =
      out.declare<double>("/chains/rotation", {d.tick, joint, labelled("xyzw", std::array{"x", "y", "z", "w"})}, "1");
  touched_ = out.declare<std::int64_t>("/chains/touched", {d.tick, joint});

  names.clear();
  for (const rig::Collider& collider : rig.colliders) names.push_back(collider.name);
  if (const Dimensions each{d.tick, labelled("collider", names), d.xyz}; !names.empty()) {
    starts_ = out.declare<double>("/colliders/start_m", each, "m");
    ends_ = out.declare<double>("/colliders/end_m", each, "m");
  }
  names.clear();
  for (std::size_t node = 0; node < rig.nodes.size(); ++node) {
    if (rig.nodes[node].bone.empty()) continue;
    humanoid_.push_back(node);
    names.push_back(rig.nodes[node].bone);
  }
  if (!names.empty())
    humanoid_position_ = out.declare<double>("/humanoid/position_m", {d.tick, labelled("bone", names), d.xyz}, "m");
  if (!has_clipping) return;
  out.set_role(Field::Role::analysis);
  tail_depth_ = out.declare<double>("/probes/clipping/tail_m", {d.tick, joint}, "m");
  shaft_depth_ = out.declare<double>("/probes/clipping/shaft_m", {d.tick, joint}, "m");
  out.set_role(Field::Role::replayed);
}

void ChainFields::add(const Block& block, std::span<const std::size_t> kept) {
  std::array<std::vector<double>, 5> reals;
  auto& [positions, rotations, starts, ends, humanoid] = reals;
  std::vector<std::int64_t> touched;
  for (const std::size_t row : kept) {
    const rig::Posture& posture = block.postures[row];
    for (std::size_t joint = 0; joint < joints_.size(); ++joint) {
      add_vector(positions, posture.world[joints_[joint]].origin);
      const Quat& q = posture.rotations[joints_[joint]];
      rotations.insert(rotations.end(), {q.x, q.y, q.z, q.w});
      touched.push_back(bones_[joint] != rig::none && posture.is_touched[bones_[joint]] ? 1 : 0);
    }
    for (const rig::Placed& collider : posture.colliders) {
      add_vector(starts, collider.start);
      add_vector(ends, collider.shape == rig::Shape::plane ? collider.start + collider.normal : collider.end);
    }
    for (const std::size_t node : humanoid_) add_vector(humanoid, posture.world[node].origin);
  }
  out_->append(position_, positions);
  out_->append(rotation_, rotations);
  out_->append(touched_, touched);
  out_->append(starts_, starts);
  out_->append(ends_, ends);
  out_->append(humanoid_position_, humanoid);
  if (has_clipping_) add_clipping(block, kept);
}

void ChainFields::add_clipping(const Block& block, std::span<const std::size_t> kept) {
  std::vector<double> tails_m;
  std::vector<double> shafts_m;
  for (const std::size_t row : kept) {
    const std::vector<BoneClip> clips = find_clips(*layout_, block.postures[row], nullptr);
    for (const std::size_t bone : bones_) {
      const BoneClip clip = bone == rig::none ? BoneClip{} : clips[bone];
      tails_m.push_back(clip.tail.depth_m);
      shafts_m.push_back(std::max(clip.shaft.depth_m, clip.link.depth_m));
    }
  }
  out_->append(tail_depth_, tails_m);
  out_->append(shaft_depth_, shafts_m);
}

std::string emit_model(const Job& job, FieldEmitter& out) {
  std::string glb;
  try {
    glb = rig::pack_model(*job.scene.model).glb;
  } catch (const Error& error) {
    const std::string_view text = error.what();
    return "the run does not hold the model, so export can bake only its nodes: " +
           std::string(text.substr(std::min(text.size(), text.find(": ") + 2)));
  }
  const std::size_t blocks = (glb.size() + 8 * block_words - 1) / (8 * block_words);
  std::vector<std::uint64_t> words(blocks * block_words);
  std::memcpy(words.data(), glb.data(), glb.size());
  out.put("/model/glb", {numbered("block", blocks), numbered("word", block_words)}, words);
  return "";
}

std::optional<std::string> stored_model(RunFile& file) {
  if (!file.has_group("/model")) return std::nullopt;
  const std::size_t blocks = file.rows("/model/glb");
  file.require("/model/glb", ElementType::uint64, {blocks, block_words}, "");
  std::string glb(blocks * block_words * 8, '\0');
  file.read("/model/glb", 0, std::as_writable_bytes(std::span(glb)));
  return glb;
}

}  // namespace softsim
