#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/trace/recording.hpp"
#include "softsim/trace/skeleton.hpp"

namespace softsim {
namespace {

constexpr std::string_view bvh_remedy = "Export the file again";

/// Some exporters count the last frame's number, or leave their rest pose out of the count.
constexpr std::size_t most_extra_frames = 2;

/// Reads words, and knows their line.
class Words {
 public:
  explicit Words(const TraceFile& file) : place_(file.place), rest_(file.content) {}

  [[nodiscard]] std::size_t line() const { return line_; }

  [[noreturn]] void fail(std::string_view cause, std::string_view remedy = bvh_remedy) const {
    throw Error(at_line(place_, line_), cause, remedy);
  }

  bool at_line_end() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size()));
    return rest_.empty() || rest_.front() == '\n';
  }

  bool at_end() {
    for (; at_line_end() && !rest_.empty(); rest_.remove_prefix(1)) ++line_;
    return rest_.empty();
  }

  /// A brace is a word of its own, and a colon ends one.
  std::string_view next(bool stop_at_colon = false) {
    if (at_end()) fail("the file is truncated");
    std::size_t size = std::clamp<std::size_t>(rest_.find_first_of(" \t\n{}"), 1, rest_.size());
    if (const std::size_t colon = rest_.substr(0, size).find(':'); stop_at_colon && colon < size) size = colon + 1;
    const std::string_view word = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return word;
  }

  void expect(std::string_view wanted) {
    const std::string_view word = next(true);
    if (lower(word) != lower(wanted)) fail(fmt::format("expected \"{}\", found {}", wanted, in_quotes(word)));
  }

  /// The rest of the line up to a brace: joint names may hold spaces.
  std::string name() {
    const std::string_view text = rest_.substr(0, rest_.find_first_of("\n{"));
    rest_.remove_prefix(text.size());
    return printable(trim(text));
  }

  double number() {
    const std::string_view word = next();
    const std::optional<double> value = parse_number(word, word.find(',') == std::string_view::npos ? '.' : ',');
    if (!value && at_end()) fail("the file is truncated");
    if (!value || !std::isfinite(*value)) fail(in_quotes(word) + " is not a finite number", "Correct that value");
    return *value;
  }

  std::size_t count(std::string_view what, std::size_t most) {
    const double value = number();
    if (value < 0 || value > static_cast<double>(most) || value != std::floor(value)) {
      fail(fmt::format("{} is not a possible number of {}", value, what));
    }
    return static_cast<std::size_t>(value);
  }

 private:
  std::string place_;
  std::string_view rest_;
  std::size_t line_ = 1;
};

Vec3 read_offset(Words& words) { return {words.number(), words.number(), words.number()}; }

std::vector<Channel> read_channels(Words& words) {
  std::vector<Channel> channels(words.count("channels", 6));
  for (Channel& channel : channels) {
    const std::string_view word = words.next();
    const std::string name = lower(word);
    channel = {name.substr(1) == "rotation", std::string_view("xyz").find(name[0])};
    if (channel.axis > 2 || (!channel.is_rotation && name.substr(1) != "position")) {
      words.fail(in_quotes(word) + " is not a channel", "Use Xposition to Zposition and Xrotation to Zrotation");
    }
  }
  return channels;
}

/// Reads one statement inside the innermost of the `open` joints, other than a child. Returns false if it is none.
bool read_in_joint(Words& words, const std::string& keyword, std::vector<Joint>& joints,
                   std::vector<std::size_t>& open) {
  if (keyword == "offset") {
    joints[open.back()].offset = read_offset(words);
  } else if (keyword == "channels" && open.back() == joints.size() - 1) {
    joints.back().channels = read_channels(words);
  } else if (keyword == "end") {
    words.name();
    words.expect("{");
    words.expect("OFFSET");
    read_offset(words);
    words.expect("}");
  } else if (keyword == "}") {
    open.pop_back();
  } else {
    return false;
  }
  return true;
}

/// Reads up to and including "MOTION". There is no recursion, so deep nesting cannot overflow the stack.
std::vector<Joint> read_hierarchy(Words& words) {
  words.expect("HIERARCHY");
  std::vector<Joint> joints;
  std::vector<std::size_t> open;
  while (true) {
    const std::string_view word = words.next();
    const std::string keyword = lower(word);
    if (open.empty() && !joints.empty() && keyword == "motion") return joints;
    if (keyword == (open.empty() ? "root" : "joint")) {
      if (joints.size() == most_trackers) words.fail(fmt::format("there are over {} joints", most_trackers));
      joints.push_back({words.name(), open.empty() ? std::nullopt : std::optional(open.back()), {}, {}});
      open.push_back(joints.size() - 1);
      words.expect("{");
    } else if (open.empty() || !read_in_joint(words, keyword, joints, open)) {
      words.fail(words.at_end() ? "the file is truncated" : in_quotes(word) + " does not belong here");
    }
  }
}

void read_frame(Words& words, std::vector<double>& values) {
  for (std::size_t read = 0; read < values.size(); ++read) {
    if (words.at_line_end()) {
      Words after = words;
      words.fail(fmt::format("{} {} of its {} values",
                             after.at_end() ? "the file is truncated: its last frame has" : "the frame has", read,
                             values.size()));
    }
    values[read] = words.number();
  }
  if (!words.at_line_end()) words.fail(fmt::format("the frame has more than its {} values", values.size()));
}

/// A few exporters mean position channels to be added to the offsets. Put in their place, they leave no skeleton.
void require_bones(const std::vector<Joint>& joints, std::span<const Pose> world, const Words& words) {
  double offsets = 0;
  double bones = 0;
  for (std::size_t index = 0; index < joints.size(); ++index) {
    if (const std::optional<std::size_t> parent = joints[index].parent) {
      offsets += length(joints[index].offset);
      bones += length(world[index].position_m - world[*parent].position_m);
    }
  }
  if (joints.size() < 10 || bones >= 0.3 * offsets) return;
  words.fail("its position channels shrink the skeleton to nothing, so they seem meant to be added to the offsets",
             "Export it with position channels on the root alone");
}

}  // namespace

bool is_bvh(std::string_view text) { return lower(trim(text).substr(0, 9)) == "hierarchy"; }

Recording read_bvh(const TraceFile& file) {
  Words words(file);
  const std::vector<Joint> joints = read_hierarchy(words);
  words.expect("Frames:");
  const std::size_t frames = words.count("frames", most_samples / joints.size());
  words.expect("Frame");
  words.expect("Time:");
  const double frame_time_s = words.number();
  if (frame_time_s <= 0) words.fail("the frame time is not above zero", "Give the seconds between frames");

  std::vector<double> values;
  for (const Joint& joint : joints) values.resize(values.size() + joint.channels.size());
  if (values.empty()) words.fail("no joint has a channel");

  // A frame takes two bytes a value, so the file's size bounds the frames that it can really hold.
  const std::size_t most_frames = std::min(frames + most_extra_frames, file.content.size() / (2 * values.size()));
  require_room(static_cast<double>(most_frames * joints.size()), file.content.size(), file.place);
  Recording recording{
      .is_right_handed = true, .skeleton_size = skeleton_size(joints), .rest_extent = rest_extent(joints)};
  for (const Joint& joint : joints) {
    recording.trackers.push_back(
        {.name_in_file = joint.name, .has_rotation = true, .is_joint = true, .had_angles = true});
    recording.trackers.back().samples.reserve(most_frames);
    const Vec3 above = joint.parent ? recording.skeleton[*joint.parent].rest.position_m : Vec3{};
    recording.skeleton.push_back({joint.parent, {above + joint.offset}});
  }
  std::vector<Pose> world(joints.size());
  for (std::size_t frame = 0; frame < frames || (frame < frames + most_extra_frames && !words.at_end()); ++frame) {
    if (words.at_end())
      words.fail(fmt::format("the file is truncated: it declares {} frames and holds {}", frames, frame));
    read_frame(words, values);
    pose_skeleton(joints, values, world);
    if (frame == 0) require_bones(joints, world, words);
    recording.time_s.push_back(static_cast<double>(frame) * frame_time_s);
    recording.lines.push_back(words.line());
    for (std::size_t joint = 0; joint < joints.size(); ++joint) {
      if (std::isnan(world[joint].rotation.w)) words.fail("an angle is too large", "Correct that value");
      recording.trackers[joint].samples.push_back({recording.time_s.back(), world[joint]});
    }
  }
  if (!words.at_end()) {
    words.fail(fmt::format("the file goes on after the {} frames that it declares", frames),
               "Correct the Frames: line");
  }
  if (recording.time_s.size() > frames) {
    recording.warnings.push_back(fmt::format("it declares {} and holds {}, which are all read",
                                             counted(frames, "frame"), recording.time_s.size()));
  }
  return recording;
}

}  // namespace softsim
