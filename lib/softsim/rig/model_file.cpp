#include "softsim/rig/model_file.hpp"

#include <fmt/format.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "softsim/core/error.hpp"
#include "softsim/core/file.hpp"
#include "softsim/core/json_node.hpp"
#include "softsim/core/text.hpp"
#include "softsim/trace/glb.hpp"

namespace softsim::rig {
namespace {

std::string percent_decoded(std::string_view uri) {
  std::string name;
  for (std::size_t index = 0; index < uri.size(); ++index) {
    unsigned code = 0;
    const char* const digits = uri.data() + index + 1;
    const bool is_escape =
        uri[index] == '%' && index + 2 < uri.size() && std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    name += is_escape ? static_cast<char>(code) : uri[index];
    if (is_escape) index += 2;
  }
  return name;
}

/// Moves every buffer and image that is a file into buffer 0.
class Packer {
 public:
  explicit Packer(const ModelFile& file) : file_(&file), place_(file.path.string()), json_(*file.document) {}

  PackedModel pack() && {
    pack_buffers();
    if (json_.contains("images")) {
      Json views = json_.value("bufferViews", Json::array());
      for (Json& image : json_["images"].get_ref<Json::array_t&>()) pack_image(image, views);
      if (!views.empty()) json_["bufferViews"] = std::move(views);
    }
    json_["buffers"][0]["byteLength"] = binary_.size();
    return {join_glb(json_.dump(), binary_chunk(std::move(binary_))), std::move(files_)};
  }

 private:
  static bool is_inline(const Json& item) { return item.value("uri", "").starts_with("data:"); }

  std::string read_beside(const std::string& uri) {
    const std::string name = percent_decoded(uri);
    const std::filesystem::path path = file_->path.parent_path() / name;
    if (uri.find(':') != nowhere || name.find('\0') != nowhere || !lies_beside(path, file_->path)) {
      throw Error(place_, "it refers to " + in_quotes(uri) + ", which is outside its folder");
    }
    if (std::error_code unknown; !std::filesystem::is_regular_file(path, unknown)) {
      throw Error(place_, "it refers to " + in_quotes(uri) + ", which is not there");
    }
    files_.push_back(std::filesystem::absolute(path));
    return read_file(path);
  }

  /// Returns where they start.
  std::size_t append(std::string_view bytes) {
    binary_.resize((binary_.size() + 3) / 4 * 4);
    const std::size_t start = binary_.size();
    if (start + bytes.size() > std::size_t{1} << 30U) throw Error(place_, "it is over 1 GiB");
    binary_ += bytes;
    return start;
  }

  void pack_buffers() {
    Json kept = Json::array({Json::object()});
    std::vector<std::pair<std::size_t, std::size_t>> moved_to;  // A buffer, and a place in it.
    for (const Json& buffer : json_.value("buffers", Json::array())) {
      if (is_inline(buffer)) {
        moved_to.emplace_back(kept.size(), 0);
        kept.push_back(buffer);
        continue;
      }
      const std::string bytes = buffer.contains("uri") ? read_beside(buffer["uri"].get<std::string>())
                                                       : std::string(split_glb(file_->content, place_).binary);
      const auto size = buffer.at("byteLength").get<std::size_t>();
      if (bytes.size() < size) throw Error(place_, fmt::format("its buffer {} is cut short", moved_to.size()));
      moved_to.emplace_back(0, append(std::string_view(bytes).substr(0, size)));
    }
    if (binary_.empty()) binary_.resize(4);  // A buffer may not be empty.
    json_["buffers"] = std::move(kept);
    if (!json_.contains("bufferViews")) return;
    for (Json& view : json_["bufferViews"].get_ref<Json::array_t&>()) {
      const auto index = view.at("buffer").get<std::size_t>();
      if (index >= moved_to.size()) throw Error(place_, fmt::format("there is no buffer {}", index));
      view["buffer"] = moved_to[index].first;
      if (moved_to[index].second > 0)
        view["byteOffset"] = view.value("byteOffset", std::size_t{0}) + moved_to[index].second;
    }
  }

  void pack_image(Json& image, Json& views) {
    if (!image.contains("uri") || is_inline(image)) return;
    const std::string bytes = read_beside(image["uri"].get<std::string>());
    image.erase("uri");
    if (bytes.starts_with("RIFF")) image.emplace("mimeType", "image/webp");
    if (bytes.starts_with("\xABKTX")) image.emplace("mimeType", "image/ktx2");
    image.emplace("mimeType", bytes.starts_with("\xFF\xD8") ? "image/jpeg" : "image/png");
    const std::size_t start = append(bytes);
    image["bufferView"] = views.size();
    views.push_back({{"buffer", 0}, {"byteOffset", start}, {"byteLength", bytes.size()}});
  }

  const ModelFile* file_;
  std::string place_;
  Json json_;
  std::string binary_;
  std::vector<std::filesystem::path> files_;
};

}  // namespace

bool is_model(std::string_view content) {
  if (content.starts_with("glTF")) return true;
  bool has_asset = false;
  const auto find_asset = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth == 1 && event == Json::parse_event_t::key && parsed == "asset") has_asset = true;
    return depth == 0;
  };
  if (content.find("\"asset\"") != nowhere)
    std::ignore = Json::parse(content, find_asset, /*allow_exceptions=*/false, /*ignore_comments=*/true);
  return has_asset;
}

ModelFile open_model(std::string content, const std::filesystem::path& path) {
  ModelFile file{path, std::move(content)};
  const std::string place = path.string();
  if (!file.is_glb() && !Json::accept(file.content)) {
    const std::optional<std::string> text = decode_text(file.content);
    if (!text || !trim(*text).starts_with('{'))
      throw Error(place, "this is not a model", "Give a .vrm, .glb or .gltf file");
    file.content = *text;
  }
  file.document = std::make_shared<Json>(parse_json(split_glb(file.content, place).json, place));
  const JsonNode root(*file.document, place);
  const JsonNode version = root.at("asset", "Give a .vrm, .glb or .gltf file").at("version", "Export it again");
  if (!version.text().starts_with('2')) refuse_gltf(place, "its version is not 2");
  const std::optional<JsonNode> extensions = root.find("extensions");
  file.faces_plus_z = !extensions || !extensions->find("VRM") || extensions->find("VRMC_vrm");
  return file;
}

PackedModel pack_model(const ModelFile& file) try { return Packer(file).pack(); } catch (const Json::exception&) {
  throw Error(file.path.string(), "its buffers or images are not as glTF has them");
}

}  // namespace softsim::rig
