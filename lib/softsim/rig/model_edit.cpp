#include "softsim/rig/model_edit.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "softsim/trace/glb.hpp"

namespace softsim::rig {
namespace {

/// Follows the parser through the text, and notes what to put where.
class Splicer {
 public:
  Splicer(std::string_view text, const Edits& edits) : text_(text), stream_(std::string(text)), edits_(&edits) {}

  std::string run() && {
    const auto follow = [&](int /*depth*/, Json::parse_event_t event, const Json& parsed) {
      take(event, parsed);
      return true;
    };
    std::ignore = Json::parse(stream_, follow, /*allow_exceptions=*/true, /*ignore_comments=*/true);
    std::string result;
    std::size_t copied = 0;
    for (const auto& [start, splice] : splices_) {
      result.append(text_.substr(copied, start - copied)).append(splice.text);
      copied = splice.end;
    }
    return result.append(text_.substr(copied));
  }

 private:
  struct Level {
    std::string pointer;
    std::size_t start = 0;  ///< Just after its bracket.
    bool is_list = false;
    std::size_t values = 0;
    std::string key;
    std::map<std::string, double> wanted;
  };

  struct Splice {
    std::size_t end = 0;
    std::string text;
  };

  std::size_t position() {
    return static_cast<std::size_t>(stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
  }

  void open(bool is_list) {
    std::string pointer;
    if (!levels_.empty()) {
      const Level& above = levels_.back();
      pointer = above.pointer + "/" + (above.is_list ? std::to_string(above.values) : above.key);
    }
    levels_.push_back({pointer, position(), is_list});
    if (const auto found = edits_->find(pointer); found != edits_->end()) levels_.back().wanted = found->second;
  }

  void close() {
    const Level& level = levels_.back();
    std::string added;
    for (const auto& [key, value] : level.wanted) added += fmt::format(R"("{}":{},)", key, value);
    if (!added.empty())
      splices_[level.start] = {level.start, added.substr(0, added.size() - (level.values == 0 ? 1 : 0))};
    levels_.pop_back();
    if (!levels_.empty()) ++levels_.back().values;
  }

  void take_value(const Json& parsed) {
    Level& level = levels_.back();
    ++level.values;
    const auto wanted = level.wanted.extract(level.key);
    if (wanted.empty() || parsed == wanted.mapped()) return;
    const std::size_t end = position() - 1;  // The parser has looked one letter past the number.
    splices_[text_.find_last_not_of("0123456789+-.eE", end - 1) + 1] = {end, fmt::format("{}", wanted.mapped())};
  }

  void take(Json::parse_event_t event, const Json& parsed) {
    using Event = Json::parse_event_t;
    if (event == Event::object_start || event == Event::array_start) open(event == Event::array_start);
    if (event == Event::object_end || event == Event::array_end) close();
    if (event == Event::key) levels_.back().key = parsed.get<std::string>();
    if (event == Event::value) take_value(parsed);
  }

  std::string_view text_;
  std::istringstream stream_;
  const Edits* edits_;
  std::vector<Level> levels_;
  std::map<std::size_t, Splice> splices_;
};

}  // namespace

std::string edited(const ModelFile& file, const Edits& edits) {
  const GlbChunks chunks = split_glb(file.content, file.path.string());
  if (!file.is_glb()) return Splicer(chunks.json, edits).run();
  return join_glb(Splicer(chunks.json.substr(0, chunks.json.find_last_not_of(' ') + 1), edits).run(), chunks.after);
}

}  // namespace softsim::rig
