#include "softsim/trace/grip_columns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "softsim/core/text.hpp"
#include "softsim/trace/names.hpp"

namespace softsim {
namespace {

// An analogue grip that hovers about one level must not grab and let go by turns.
constexpr double grip_closes = 0.5;
constexpr double grip_opens = 0.4;

/// Takes out the first of `words` that `name` has.
bool cut_word(std::string& name, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) {
    const std::size_t at = name.find(word);
    if (at != nowhere) name.erase(at, word.size());
    return at != nowhere;
  });
}

/// The hand whose grip a column holds, or nothing. One that names no side is `usual`.
std::string_view gripping_hand(std::string_view header, std::string_view usual) {
  std::string name = squash(header);
  if (name.ends_with("touch")) return {};  // A finger that rests on it. Before the button, Touch is the controller.
  if (!cut_word(name, {"gripping", "grip", "squeeze", "handtrigger", "grab"})) return {};
  for (const std::string_view filler : {"controller", "hand", "button", "value", "pressed", "trigger", "axis", "is"})
    cut_word(name, {filler});
  if (name == "left" || name == "l" || name == "lefttouch") return "left_hand";
  if (name == "right" || name == "r" || name == "righttouch") return "right_hand";
  return name.empty() && usual.ends_with("_hand") ? usual : "";
}

}  // namespace

GripReader::GripReader(const Table& table, std::string_view device) {
  const std::string_view own = standard_tracker_name(device);
  for (std::size_t index = 0; index < table.header().size(); ++index) {
    const std::string_view hand = gripping_hand(table.header()[index], own);
    if (hand.empty() || (!device.empty() && hand != own) || std::ranges::count(columns_, hand, &Column::hand) > 0)
      continue;
    columns_.push_back({index, printable(table.header()[index]), hand});
  }
}

void GripReader::read_cell(const Table& table, std::size_t frame, Column& column) {
  const std::string_view cell = table.cell(column.index);
  const bool is_closed = column.changes.size() % 2 == 1;
  if ((cell == "0" && !is_closed) || is_absent(cell) || !column.fault.empty()) return;
  double level = loose_number(cell).value_or(-1);
  if (level < 0 && lower(cell) == "true") level = 1;
  if (level < 0 && lower(cell) == "false") level = 0;
  if (!(level >= 0 && level <= 1.001)) {
    column.fault = fmt::format("line {} has {}", table.line(), in_quotes(cell));
  } else if (is_closed ? level < grip_opens : level >= grip_closes) {
    column.changes.push_back(frame);
  }
}

void GripReader::finish(std::span<const double> times_s, Recording& recording) const {
  for (const Column& column : columns_) {
    if (!column.fault.empty()) {
      recording.warnings.push_back(fmt::format("the grip in {} is ignored: {}, and not 0 to 1, true or false",
                                               in_quotes(column.name), column.fault));
      continue;
    }
    GripButton& grip = recording.grips.emplace_back(GripButton{std::string(column.hand), column.name});
    for (const std::size_t frame : column.changes) grip.changes_s.push_back(times_s[frame]);
  }
}

}  // namespace softsim
