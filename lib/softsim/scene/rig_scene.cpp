// A scene's model file, and the settings of its whole rig.
#include <fmt/format.h>

#include <algorithm>

#include "softsim/core/error.hpp"
#include "softsim/core/file.hpp"
#include "softsim/rig/values.hpp"
#include "softsim/scene/rig_changes.hpp"
#include "softsim/scene/rig_keys.hpp"
#include "softsim/scene/rig_parts.hpp"

namespace softsim {
namespace {

bool is_matched_solver(const JsonNode& solver) {
  if (solver.text() != "vrm" && solver.text() != "matched") solver.reject("vrm or matched");
  return solver.text() == "matched";
}

/// That of the first chain which says, or which has a frequency.
bool are_matched(const std::vector<JsonNode>& chains) {
  for (const JsonNode& chain : chains) {
    if (const auto solver = chain.find("solver")) return is_matched_solver(*solver);
    if (chain.find("frequency_hz")) return true;
  }
  return false;
}

void parse_model(const JsonNode& node, const ModelAccess& access, rig::Profile profile, bool is_matched, Scene& scene) {
  if (!access.folder) throw Error(node.place(), "this scene has no folder to find a model in", "Load it from a file");
  if (!node.is_text()) node.require_keys({"file", "solver", "scale"});
  const std::filesystem::path path =
      *access.folder / (node.is_text() ? node : node.at("file", "Name the model")).text();
  take_model(read_file(path), path, access, profile, scene);
  if (const auto solver = node.find("solver")) is_matched = is_matched_solver(*solver);
  if (is_matched) make_matched(scene);
  if (const auto scale = node.find("scale"))
    scale_rig(require_in(scale_range, scale->number(), scale->place()), scene.rig);
}

void parse_rig_settings(const JsonNode& root, rig::Rig& rig) {
  for (const char* key : rig.is_matched ? std::vector{"profile"} : std::vector{"chain_substeps", "teleport_m"}) {
    if (const auto stray = root.find(key)) {
      throw Error(stray->place(), fmt::format("it is for chains of the {} solver", rig.is_matched ? "vrm" : "matched"),
                  "Leave it out");
    }
  }
  if (const auto count = root.find("chain_substeps")) {
    require_in(substeps_range, count->number(), count->place());
    rig.substeps = count->integer();
  }
  if (const auto jump = root.find("teleport_m")) {
    rig.teleport_m = jump->is_null() ? std::nullopt : std::optional(rig::number_within(*jump, 0, rig::most_value));
  }
}

}  // namespace

void take_model(std::string content, const std::filesystem::path& path, const ModelAccess& access, rig::Profile usual,
                Scene& scene) {
  scene.model = std::make_shared<rig::ModelFile>(rig::open_model(std::move(content), path));
  scene.rig =
      rig::import_rig(*scene.model, access.profile.empty() ? usual : rig::parse_profile(access.profile, "--profile"));
}

void parse_rig(const JsonNode& root, const ModelAccess& access, Scene& scene) {
  rig::Rig& rig = scene.rig;
  if (const auto name = root.find("profile")) rig.profile = rig::parse_profile(name->text(), name->place());
  const std::vector<JsonNode> chains = rig::list_at(root, "chains");
  if (const auto model = root.find("model")) {
    parse_model(*model, access, rig.profile, are_matched(chains), scene);
  } else {
    rig.is_matched = are_matched(chains);
  }
  RigParts parts(rig);
  for (const JsonNode& node : rig::list_at(root, "nodes")) parts.add_node(node);
  for (const JsonNode& node : rig::list_at(root, "colliders")) parts.add_collider(node);
  for (const JsonNode& node : chains) parts.add_chain(node);
  for (const JsonNode& node : rig::list_at(root, "links")) parts.add_links(node);
  for (const JsonNode& node : rig::list_at(root, "grabs")) parts.add_grab(node);
  if (rig.empty()) {
    const auto* const stray =
        std::ranges::find_if(rig_keys, [&](const std::string& key) { return key != "chains" && root.find(key); });
    if (stray == rig_keys.end()) return;
    throw Error(root.at(*stray, "").place(), "there is no chain for it to act on", R"(Add "chains", or leave it out)");
  }
  if (std::ranges::none_of(rig.nodes, &rig::Node::follows)) {
    throw Error(root.place(), "no node follows a tracker, so nothing can drive the chains", R"(Give one "follow")");
  }
  parse_rig_settings(root, rig);
  if (scene.model) rig::prune(rig);
}

}  // namespace softsim
