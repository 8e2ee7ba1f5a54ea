#include "softsim/store/bake.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "softsim/core/error.hpp"
#include "softsim/core/json_node.hpp"
#include "softsim/core/memory.hpp"
#include "softsim/probe/chain_track.hpp"
#include "softsim/trace/glb.hpp"

namespace softsim {
namespace {

constexpr int gltf_float = 5126;

struct BakedChannel {
  std::size_t node = 0;  ///< In the rig.
  bool is_rotation = false;
  std::vector<float> values;
  Quat last;

  void add(const Pose& pose) {
    const Quat q = normalise(pose.rotation);
    last = dot(q, last) < 0 ? -q : q;
    const Vec3& p = pose.position_m;
    for (const double value : is_rotation ? std::vector{last.x, last.y, last.z, last.w} : std::vector{p.x, p.y, p.z}) {
      values.push_back(static_cast<float>(value));
    }
  }
};

std::vector<BakedChannel> channels_of(const rig::Layout& layout) {
  std::vector<bool> stretches;
  for (const rig::Chain& chain : layout.rig.chains) {
    for (const rig::BoneParams& bone : chain.bones) stretches.push_back(bone.stretch > 0);
  }
  std::vector<BakedChannel> channels;
  for (std::size_t node = 0; node < layout.world(); ++node) {
    const rig::Mount& mount = layout.mounts[node];
    if (mount.tracker != rig::none || (mount.extended_by != rig::none && stretches[mount.extended_by]))
      channels.push_back({node});
    if (mount.tracker != rig::none || mount.turned_by != rig::none) channels.push_back({node, true});
  }
  return channels;
}

class Oven {
 public:
  Oven(const std::optional<std::string>& model, const std::string& place)
      : json_{{"asset", {{"version", "2.0"}, {"generator", "softsim"}}}} {
    if (model) {
      const GlbChunks chunks = split_glb(*model, place);
      json_ = parse_json(chunks.json, place);
      binary_ = chunks.binary;
    }
    for (const char* key : {"nodes", "scenes", "accessors", "bufferViews", "animations"})
      json_.emplace(key, Json::array());
    has_model_ = model.has_value();
  }

  /// The model's nodes stay where they are. Each other node of the rig is added.
  void add_nodes(const rig::Rig& rig) {
    if (json_["scenes"].empty()) json_["scenes"].push_back({{"nodes", top_nodes()}});
    json_.emplace("scene", 0);
    const Json tops = json_["scenes"].at(json_["scene"].get<std::size_t>()).value("nodes", Json::array());
    Json new_tops = Json::array();
    for (const rig::Node& node : rig.nodes) {
      const bool is_new = !has_model_ || node.source == rig::none;
      index_of_.push_back(is_new ? json_["nodes"].size() : node.source);
      if (!is_new) continue;
      json_["nodes"].push_back({{"name", node.name}});
      set_transform(node, index_of_.back());
      (node.parent == rig::none ? new_tops : json_["nodes"].at(index_of_[node.parent])["children"])
          .push_back(index_of_.back());
    }
    // A skinned mesh is placed by its joints alone, and glTF wants it at the top.
    for (const Json& top : tops) {
      const Json& node = json_["nodes"].at(top.get<std::size_t>());
      (node.contains("skin") && !node.contains("children") ? new_tops : json_["nodes"][index_of_[0]]["children"])
          .push_back(top);
    }
    json_["scenes"] = Json::array({json_["scenes"][json_["scene"].get<std::size_t>()]});
    json_["scenes"][0]["nodes"] = std::move(new_tops);
    json_["scene"] = 0;
  }

  void add_animation(const rig::Rig& rig, const std::vector<float>& times_s,
                     const std::vector<BakedChannel>& channels) {
    const std::size_t input = add_accessor(times_s, 1);
    json_["accessors"].back().update({{"min", Json::array({times_s.front()})}, {"max", Json::array({times_s.back()})}});
    Json animation{{"name", "softsim"}};
    for (const BakedChannel& channel : channels) {
      const std::size_t node = index_of_[channel.node];
      if (json_["nodes"].at(node).erase("matrix") > 0) set_transform(rig.nodes[channel.node], node);
      animation["samplers"].push_back(
          {{"input", input}, {"output", add_accessor(channel.values, channel.is_rotation ? 4 : 3)}});
      const std::size_t sampler = animation["samplers"].size() - 1;
      animation["channels"].push_back(
          {{"sampler", sampler},
           {"target", {{"node", node}, {"path", channel.is_rotation ? "rotation" : "translation"}}}});
    }
    json_["animations"].insert(json_["animations"].begin(), std::move(animation));
  }

  std::string glb() && {
    json_["buffers"][0]["byteLength"] = binary_.size();
    return join_glb(json_.dump(), binary_chunk(std::move(binary_)));
  }

 private:
  [[nodiscard]] Json top_nodes() const {
    std::vector<bool> is_child(json_["nodes"].size());
    for (const Json& node : json_["nodes"]) {
      for (const Json& child : node.value("children", Json::array())) is_child.at(child.get<std::size_t>()) = true;
    }
    Json tops = Json::array();
    for (std::size_t node = 0; node < is_child.size(); ++node) {
      if (!is_child[node]) tops.push_back(node);
    }
    return tops;
  }

  void set_transform(const rig::Node& node, std::size_t index) {
    const Vec3& t = node.translation_m;
    const Quat q = normalise(node.rotation);
    json_["nodes"][index].update({{"translation", {t.x, t.y, t.z}},
                                  {"rotation", {q.x, q.y, q.z, q.w}},
                                  {"scale", {node.scale.x, node.scale.y, node.scale.z}}});
  }

  std::size_t add_accessor(const std::vector<float>& values, std::size_t width) {
    const std::size_t bytes = values.size() * sizeof(float);
    json_["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", binary_.size()}, {"byteLength", bytes}});
    binary_.append(reinterpret_cast<const char*>(values.data()), bytes);
    const std::size_t view = json_["bufferViews"].size() - 1;
    json_["accessors"].push_back({{"bufferView", view},
                                  {"componentType", gltf_float},
                                  {"count", values.size() / width},
                                  {"type", width == 1 ? "SCALAR" : "VEC" + std::to_string(width)}});
    return json_["accessors"].size() - 1;
  }

  Json json_;
  std::string binary_;
  bool has_model_ = false;
  std::vector<std::size_t> index_of_;  ///< In the file, for each node of the rig.
};

[[noreturn]] void refuse_to_bake(const std::string& place) {
  throw Error(place, "its model's nodes, scenes or animations are not as glTF has them",
              "Export the model again, and run it again");
}

}  // namespace

std::string bake(const Job& job, const std::optional<std::string>& model, const std::string& place,
                 const Progress& progress) {
  const rig::Layout& layout = job.model.chains.layout;
  std::vector<BakedChannel> channels = channels_of(layout);
  require_memory(100.0 * static_cast<double>(job.ticks) * static_cast<double>(channels.size()), place, "the animation",
                 "Run a shorter span, with --from and --to");
  std::vector<float> times_s;
  play_chains(job, q8::find_kernel("auto"), [&](double time_s, const rig::Posture& posture) {
    progress("baking", time_s / job.time_s(job.ticks));
    if (!times_s.empty() && static_cast<float>(time_s) <= times_s.back()) return;  // Past what 32 bits can tell apart.
    times_s.push_back(static_cast<float>(time_s));
    for (BakedChannel& channel : channels) channel.add(posture.local[channel.node]);
  });
  try {
    Oven oven(model, place);
    oven.add_nodes(layout.rig);
    oven.add_animation(layout.rig, times_s, channels);
    return std::move(oven).glb();
  } catch (const Json::exception&) {
    refuse_to_bake(place);
  } catch (const std::out_of_range&) {
    refuse_to_bake(place);
  }
}

}  // namespace softsim
