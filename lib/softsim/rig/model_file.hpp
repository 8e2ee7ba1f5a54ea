#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "softsim/core/json.hpp"
#include "softsim/rig/rig.hpp"

/// A VRM, GLB or glTF file, as the source of a rig.
namespace softsim::rig {

struct ModelFile {
  std::filesystem::path path;
  std::string content;  ///< A GLB's bytes, or the text of a glTF file as UTF-8.
  std::shared_ptr<const Json> document;
  bool faces_plus_z = true;  ///< As VRM 1.0 and glTF have it. A VRM 0.x model faces -Z.

  [[nodiscard]] bool is_glb() const { return content.starts_with("glTF"); }
};

/// Whether these bytes, or this decoded text, are a model and not a scene.
bool is_model(std::string_view content);

/// It reads no other file.
ModelFile open_model(std::string content, const std::filesystem::path& path);

/// The model's nodes under one that moves them all, and its humanoid, springs and colliders, as `profile` reads them.
/// Throws, naming the JSON path, for a file that is broken.
Rig import_rig(const ModelFile& file, Profile profile);

struct PackedModel {
  std::string glb;
  std::vector<std::filesystem::path> files;  ///< That it was packed from, besides the model's own.
};

/// The model as one GLB that needs no other file. Throws, and opens nothing, for a buffer or an image that is not a
/// file in the model's folder.
PackedModel pack_model(const ModelFile& file);

}  // namespace softsim::rig
