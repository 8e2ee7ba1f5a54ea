#include "softsim/trace/gltf_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <nlohmann/json.hpp>

#include "softsim/core/error.hpp"
#include "softsim/core/file.hpp"
#include "softsim/core/text.hpp"
#include "softsim/trace/glb.hpp"

namespace softsim {
namespace {

/// tinygltf is given the GLB's own buffer under this name, as if it were a file in this folder.
constexpr std::string_view own_buffer = "?";
constexpr std::string_view folder = "@/";

template <typename Number>
Number number_at(const void* bytes) {
  Number number{};
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

template <typename Integer>
double integer_at(const void* bytes, bool is_normalised) {
  const auto value = static_cast<double>(number_at<Integer>(bytes));
  return is_normalised ? std::max(value / std::numeric_limits<Integer>::max(), -1.0) : value;
}

double component_at(const void* bytes, int type, bool is_normalised) {
  switch (type) {
    case TINYGLTF_COMPONENT_TYPE_BYTE:
      return integer_at<std::int8_t>(bytes, is_normalised);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
      return integer_at<std::uint8_t>(bytes, is_normalised);
    case TINYGLTF_COMPONENT_TYPE_SHORT:
      return integer_at<std::int16_t>(bytes, is_normalised);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
      return integer_at<std::uint16_t>(bytes, is_normalised);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
      return integer_at<std::uint32_t>(bytes, false);
    case TINYGLTF_COMPONENT_TYPE_FLOAT:
      return number_at<float>(bytes);
    default:
      return NAN;
  }
}

/// Without what motion does not need, which is also where files refer to others that are missing.
nlohmann::json motion_part(std::string_view text) {
  const auto keeps = [](int depth, nlohmann::json::parse_event_t event, const nlohmann::json& parsed) {
    if (depth > 64) throw std::length_error("it is nested over 64 deep");
    if (event != nlohmann::json::parse_event_t::key) return true;
    constexpr std::array<std::string_view, 8> kept{"asset",     "nodes",      "buffers",    "bufferViews",
                                                   "accessors", "animations", "extensions", "extensionsRequired"};
    return depth == 1 ? std::ranges::count(kept, parsed.get<std::string>()) > 0 : parsed != "extras";
  };
  return nlohmann::json::parse(text, keeps);
}

/// tinygltf takes a value of the wrong kind for one that is not there.
void require_kinds(const nlohmann::json& value) {  // NOLINT(misc-no-recursion)
  constexpr std::array<std::string_view, 5> counts{"byteOffset", "byteStride", "bufferView", "node", "count"};
  constexpr std::array<std::string_view, 5> lists{"translation", "rotation", "scale", "matrix", "children"};
  for (const auto& [key, member] : value.items()) {
    const bool is_list = member.is_array() && std::ranges::all_of(member, &nlohmann::json::is_number);
    if ((std::ranges::count(counts, key) > 0 && !member.is_number_unsigned()) ||
        (std::ranges::count(lists, key) > 0 && !is_list)) {
      throw std::invalid_argument(fmt::format("{} is no value for {}", in_quotes(member.dump()), key));
    }
    if (member.is_structured() && key != "extensions") require_kinds(member);  // At most 64 deep.
  }
}

std::map<std::size_t, std::string> bones_in(const nlohmann::json& extensions) {
  std::map<std::size_t, std::string> bones;
  for (const char* extension : {"VRMC_vrm_animation", "VRMC_vrm", "VRM"}) {
    const nlohmann::json::json_pointer path(fmt::format("/{}/humanoid/humanBones", extension));
    if (!bones.empty() || !extensions.contains(path)) continue;
    for (const auto& [key, bone] : extensions[path].items())
      bones[bone.at("node").get<std::size_t>()] = bone.value("bone", key);
  }
  return bones;
}

}  // namespace

struct GltfFile::Layout {
  int view;
  std::size_t offset;
  std::size_t count;
  std::size_t width;
  int type;
  bool is_normalised;
};

GltfFile::GltfFile(std::string_view content, std::string place) : place_(std::move(place)), bytes_(content.size()) {
  const GlbChunks chunks = split_glb(content, place_);
  std::string_view binary = chunks.binary;
  try {
    nlohmann::json json = motion_part(chunks.json);
    if (!json.at("asset").at("version").get<std::string>().starts_with('2')) fail("its version is not 2");
    if (json.value("animations", nlohmann::json()).empty()) {
      throw Error(place_, "this glTF or VRM file has no animation", "Give one that has, or a VRMA file");
    }
    for (const nlohmann::json& name : json.value("extensionsRequired", nlohmann::json::array())) {
      if (name.get<std::string>().ends_with("meshopt_compression")) fail("its buffers are compressed with meshopt");
    }
    bones_ = bones_in(json["extensions"]);
    json.erase("extensions");
    require_kinds(json);
    if (json.contains("buffers") && !json["buffers"].at(0).contains("uri")) {
      json["buffers"][0]["uri"] = own_buffer;
      binary = binary.substr(0, json["buffers"][0].at("byteLength").get<std::size_t>());
    }
    load(json.dump(), binary);
  } catch (const nlohmann::json::exception& error) {
    const std::string_view detail = error.what();
    fail(detail.substr(detail.find("] ") + 2, 300));
  } catch (const std::logic_error& error) {
    fail(error.what());
  }
}

void GltfFile::load(const std::string& json, std::string_view binary) {
  struct Source {
    GltfFile* file;
    std::string_view binary;
  } source{this, binary};
  const auto read_buffer = [](std::vector<unsigned char>* bytes, std::string* /*error*/, const std::string& name,
                              void* from) {
    const auto& [file, own] = *static_cast<Source*>(from);
    const std::string uri = name.substr(folder.size());
    if (uri == own_buffer) {
      bytes->assign(own.begin(), own.end());
      return true;
    }
    const std::filesystem::path path = std::filesystem::path(file->place_).parent_path() / uri;
    if (!lies_beside(path, file->place_)) {
      throw Error(file->place_, "its buffer " + in_quotes(uri) + " is outside its folder",
                  "Put the buffer itself, not a link to it, beside the file, or export a GLB");
    }
    if (std::error_code none; !std::filesystem::is_regular_file(path, none)) {
      throw Error(file->place_, "its buffer " + in_quotes(uri) + " is not there",
                  "Keep the two files together, or export a GLB");
    }
    const std::string content = read_file(path);
    bytes->assign(content.begin(), content.end());
    file->bytes_ += content.size();
    file->buffer_files_.push_back(std::filesystem::absolute(path));
    return true;
  };
  tinygltf::TinyGLTF loader;
  loader.SetFsCallbacks({[](const std::string& name, void* /*from*/) { return name.starts_with(folder); },
                         [](const std::string& name, void* /*from*/) { return name; }, read_buffer, nullptr, &source});
  std::string error;
  std::string warning;
  // It leaves out a bad channel, says so, and goes on.
  if (!loader.LoadASCIIFromString(&model_, &error, &warning, json.data(), static_cast<unsigned>(json.size()),
                                  std::string(folder)) ||
      !error.empty()) {
    if (error.find(" : ?") != std::string::npos || error.find("@/?") != std::string::npos)
      fail("its binary chunk is missing or too short");
    error.resize(std::min({error.find('\n'), error.find(".\n"), error.size(), std::size_t{200}}));
    fail(error);
  }
}

void GltfFile::read_elements(const Layout& layout, std::vector<double>& values) const {
  const tinygltf::BufferView& view = at(model_.bufferViews, layout.view, "buffer view");
  const std::vector<unsigned char>& buffer = at(model_.buffers, view.buffer, "buffer").data;
  const int component = tinygltf::GetComponentSizeInBytes(static_cast<std::uint32_t>(layout.type));
  if (component < 1) fail("an accessor's type of component is unknown");
  const std::size_t element = static_cast<std::size_t>(component) * layout.width;
  const std::size_t stride = std::max(view.byteStride, element);
  const bool fits = view.byteOffset <= buffer.size() && view.byteLength <= buffer.size() - view.byteOffset &&
                    layout.offset <= view.byteLength && element <= view.byteLength - layout.offset &&
                    layout.count > 0 && layout.count - 1 <= (view.byteLength - layout.offset - element) / stride;
  if (!fits) fail(fmt::format("an accessor of {} does not fit its buffer", counted(layout.count, "element")));
  values.resize(layout.count * layout.width);
  for (std::size_t index = 0; index < values.size(); ++index) {
    const std::size_t offset =
        index / layout.width * stride + index % layout.width * static_cast<std::size_t>(component);
    values[index] = component_at(&buffer[view.byteOffset + layout.offset + offset], layout.type, layout.is_normalised);
    if (!std::isfinite(values[index])) fail("a key is NaN or infinite");
  }
}

std::vector<double> GltfFile::read(int accessor, std::size_t width) const {
  const tinygltf::Accessor& source = at(model_.accessors, accessor, "accessor");
  if (tinygltf::GetNumComponentsInType(static_cast<std::uint32_t>(source.type)) != static_cast<int>(width)) {
    fail(fmt::format("accessor {} does not have {} to an element", accessor, counted(width, "number")));
  }
  std::vector<double> values;
  if (source.bufferView >= 0) {
    read_elements({source.bufferView, source.byteOffset, source.count, width, source.componentType, source.normalized},
                  values);
  } else if (source.count > 0 && source.count <= bytes_) {
    values.resize(source.count * width);
  } else {
    fail(fmt::format("accessor {} has no data for its {}", accessor, counted(source.count, "element")));
  }
  if (const auto& sparse = source.sparse; sparse.isSparse) {
    const auto count = static_cast<std::size_t>(sparse.count);
    std::vector<double> places;
    std::vector<double> changes;
    read_elements({sparse.indices.bufferView, static_cast<std::size_t>(sparse.indices.byteOffset), count, 1,
                   sparse.indices.componentType, false},
                  places);
    read_elements({sparse.values.bufferView, static_cast<std::size_t>(sparse.values.byteOffset), count, width,
                   source.componentType, source.normalized},
                  changes);
    for (std::size_t index = 0; index < count; ++index) {
      if (places[index] < 0 || places[index] >= static_cast<double>(source.count))
        fail("a sparse index is out of range");
      std::copy_n(&changes[index * width], width, &values[static_cast<std::size_t>(places[index]) * width]);
    }
  }
  return values;
}

void GltfFile::fail(std::string_view cause) const { refuse_gltf(place_, cause); }

}  // namespace softsim
