// A scene's tissues. The keys here are those of docs/scene.schema.json.
#include <algorithm>
#include <cmath>

#include "softsim/core/error.hpp"
#include "softsim/rig/values.hpp"
#include "softsim/scene/bulk_scene.hpp"
#include "softsim/scene/rig_parts.hpp"

namespace softsim {
namespace {

void parse_form(const JsonNode& node, bulk::tissue::Params& tissue) {
  if (const auto shape = node.find("shape")) {
    if (shape->text() != "dome" && shape->text() != "block") shape->reject("dome or block");
    tissue.is_dome = shape->text() == "dome";
  }
  if (const auto facing = node.find("facing")) {
    const auto& names = bulk::tissue::facing_names;
    tissue.facing = static_cast<std::size_t>(std::ranges::find(names, facing->text()) - names.begin());
    if (tissue.facing == names.size()) facing->reject("+x, +y, +z, -x, -y or -z");
    // The usual size and cells turn with it.
    std::swap(tissue.size_m[2], tissue.size_m[tissue.facing % 3]);
    std::swap(tissue.cells[2], tissue.cells[tissue.facing % 3]);
  }
  if (const auto size = node.find("size_m")) {
    tissue.size_m = rig::vector_of(*size);
    const auto [least, most] = std::minmax({tissue.size_m.x, tissue.size_m.y, tissue.size_m.z});
    if (least < 0.001 || most > 100 || most > 20 * least) {
      size->reject("three lengths from 0.001 to 100, none of them over 20 times another");
    }
  }
  if (const auto cells = node.find("cells")) {
    std::ranges::transform(
        cells->list(3, "three counts: along x, y and z"), tissue.cells.begin(),
        [](const JsonNode& count) { return static_cast<std::size_t>(rig::whole_within(count, 1, 16)); });
  }
}

}  // namespace

// One round of corrections falls behind if, in a sub-step, a shear wave or the viscosity reaches far across a cell.
double least_substeps_per_s(const bulk::tissue::Params& tissue) {
  double cell_m = HUGE_VAL;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    cell_m = std::min(cell_m, tissue.size_m[axis] / static_cast<double>(tissue.cells.at(axis)));
  }
  const double shear_pa = tissue.youngs_modulus_pa / (2 * (1 + tissue.poisson_ratio));
  return std::ceil(std::max(std::sqrt(shear_pa / tissue.density_kg_m3) / (0.15 * cell_m),
                            tissue.viscosity_pa_s / (0.1 * tissue.density_kg_m3 * cell_m * cell_m)));
}

bulk::tissue::Params parse_tissue(const JsonNode& node, std::string usual_name) {
  node.require_keys({"name", "follow", "offset_m", "shape", "facing", "size_m", "cells", "density_kg_m3",
                     "youngs_modulus_pa", "poisson_ratio", "viscosity_pa_s", "gravity_m_s2", "substeps_per_s"});
  bulk::tissue::Params tissue{.name = std::move(usual_name), .offset_m = rig::vector_at(node, "offset_m")};
  if (const auto name = node.find("name")) tissue.name = checked_name(*name);
  if (const auto follow = node.find("follow"); follow && !follow->text().empty()) tissue.follow = checked_name(*follow);
  parse_form(node, tissue);
  const auto take = [&](const char* key, const Range& range, double& value) {
    if (const auto given = node.find(key)) value = require_in(range, given->number(), given->place());
  };
  take("density_kg_m3", {1, 1e5}, tissue.density_kg_m3);
  take("youngs_modulus_pa", {1, 1e9}, tissue.youngs_modulus_pa);
  take("poisson_ratio", {0.01, 0.499}, tissue.poisson_ratio);
  take("viscosity_pa_s", {0, 1e6}, tissue.viscosity_pa_s);
  tissue.substeps_per_s = std::clamp(least_substeps_per_s(tissue), tissue.substeps_per_s, tissue_rate_range.most);
  take("substeps_per_s", tissue_rate_range, tissue.substeps_per_s);
  tissue.gravity_m_s2 = rig::vector_at(node, "gravity_m_s2");
  return tissue;
}

}  // namespace softsim
