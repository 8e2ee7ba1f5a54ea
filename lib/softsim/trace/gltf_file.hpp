#pragma once

#include <tiny_gltf.h>

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace softsim {

/// The nodes and animations of a glTF or GLB file. Meshes and images are neither read nor needed.
class GltfFile {
 public:
  /// `content` is a GLB's bytes, or JSON. Buffers that it refers to are beside `place`.
  GltfFile(std::string_view content, std::string place);

  [[nodiscard]] const tinygltf::Model& model() const { return model_; }

  /// The node of each bone of a VRM animation or model. Empty for any other file.
  [[nodiscard]] const std::map<std::size_t, std::string>& bones() const { return bones_; }

  /// With those of its buffers.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  [[nodiscard]] const std::vector<std::filesystem::path>& buffer_files() const { return buffer_files_; }

  /// All of an accessor's values, finite, with `width` to an element.
  [[nodiscard]] std::vector<double> read(int accessor, std::size_t width) const;

  /// Throws unless `items` has that index. `noun` names one.
  template <typename Item>
  [[nodiscard]] const Item& at(const std::vector<Item>& items, int index, std::string_view noun) const {
    if (index < 0 || index >= std::ssize(items)) fail("there is no " + std::string(noun) + " " + std::to_string(index));
    return items[static_cast<std::size_t>(index)];
  }

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  struct Layout;

  void read_elements(const Layout& layout, std::vector<double>& values) const;
  void load(const std::string& json, std::string_view binary);

  std::string place_;
  std::size_t bytes_ = 0;
  tinygltf::Model model_;
  std::map<std::size_t, std::string> bones_;
  std::vector<std::filesystem::path> buffer_files_;
};

}  // namespace softsim
