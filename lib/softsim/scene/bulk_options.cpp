// Settings that outrank those of particles and tissues.
#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/scene/bulk_scene.hpp"

namespace softsim {

void apply_to_bulk(const SceneOptions& options, Scene& scene) {
  if (!scene.has_masses()) return;
  if (options.gravity_m_s2) scene.particles.gravity_m_s2 = {0, 0 - *options.gravity_m_s2, 0};
  for (bulk::tissue::Params& tissue : scene.tissues) {
    if (options.gravity_m_s2) tissue.gravity_m_s2 = scene.particles.gravity_m_s2;
    if (!options.follow.empty()) tissue.follow = printable(options.follow);
  }
  if (!options.follow.empty() && !scene.has_points() && scene.rig.empty() && scene.tissues.empty()) {
    throw Error("--follow", "free particles follow no tracker", R"(Give a frozen group its "follow" in a scene)");
  }
}

}  // namespace softsim
