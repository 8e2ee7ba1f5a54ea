#include "softsim/trace/cells.hpp"

#include <algorithm>
#include <array>

#include "softsim/core/text.hpp"

namespace softsim {
namespace {

/// The quote that closes the one at `opening`, or `nowhere`. A doubled quote stands for itself.
std::size_t closing_quote(std::string_view text, std::size_t opening) {
  std::size_t quote = text.find('"', opening + 1);
  while (quote != nowhere && quote + 1 < text.size() && text[quote + 1] == '"') quote = text.find('"', quote + 2);
  return quote;
}

}  // namespace

std::size_t split_row(std::string_view text, char separator, std::vector<std::string_view>& cells) {
  const bool by_blanks = separator == ' ';
  const auto ends_cell = [&](char letter) {
    return letter == separator || letter == '\n' || (by_blanks && letter == '\t');
  };
  cells.clear();
  for (std::size_t at = 0;; ++at) {
    while (at < text.size() && (text[at] == ' ' || (by_blanks && text[at] == '\t'))) ++at;
    const std::size_t start = at;
    const std::size_t closing = at < text.size() && text[at] == '"' ? closing_quote(text, at) : nowhere;
    if (closing != nowhere) at = closing + 1;
    while (at < text.size() && !ends_cell(text[at])) ++at;
    std::string_view cell = trim(text.substr(start, at - start));
    if (closing != nowhere && cell.size() == closing + 1 - start) cell = trim(cell.substr(1, cell.size() - 2));
    cells.push_back(cell);
    if (at == text.size()) return at;
    if (text[at] == '\n') return at + 1;
  }
}

std::size_t filled_size(std::span<const std::string_view> cells) {
  std::size_t size = cells.size();
  while (size > 0 && cells[size - 1].empty()) --size;
  return size;
}

std::string_view first_line(std::string_view text) {
  return text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
}

bool is_comment(std::string_view line) {
  line = trim(line);
  if (!line.starts_with('#')) return line.starts_with("//");
  const std::string_view rest =
      line.substr(std::min(line.find_first_not_of("#/0ABCDEFGHIJKLMNOPQRSTUVWXYZ"), line.size()));
  return !line.starts_with("#N/A") && !(rest.size() > 1 && (rest[0] == '!' || rest[0] == '?') && rest[1] != '/');
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = first_line(text);
  text.remove_prefix(line.size());
  return line;
}

std::string without_dress(std::string_view cell) {
  std::string text(cell);
  if (text.size() > 2 && text.front() == '(' && text.back() == ')') text = "-" + text.substr(1, text.size() - 2);
  for (const std::string_view group : {",", ".", "'", " ", "\xC2\xA0", "\xE2\x80\xAF"}) {
    const std::size_t first = text.find(group);
    if (first == nowhere || first == 0 || text.find_first_not_of("+-") + 3 < first) continue;
    std::string joined = text.substr(0, first);
    std::size_t at = first;
    std::size_t groups = 0;
    const auto digits = [&] { return std::min(text.find_first_not_of("0123456789", at + group.size()), text.size()); };
    for (; text.compare(at, group.size(), group) == 0 && digits() == at + group.size() + 3; at = digits(), ++groups) {
      joined += text.substr(at + group.size(), 3);
    }
    const bool has_mark = at < text.size() && (text[at] == '.' || text[at] == ',') && text[at] != group[0];
    const bool is_mark = group == "," || group == ".";
    if (has_mark ? groups > 0 : at == text.size() && groups > (is_mark ? 1U : 0U)) return joined + text.substr(at);
  }
  return text;
}

std::optional<double> loose_number(std::string_view cell) {
  const auto parse = [](std::string_view text) { return parse_number(text, text.find(',') == nowhere ? '.' : ','); };
  if (const std::optional<double> value = parse(cell)) return value;
  return cell.size() < 60 && cell.find_first_of("(-0123456789") == 0 ? parse(without_dress(cell)) : std::nullopt;
}

bool is_number(std::string_view cell) { return loose_number(cell).has_value(); }

bool is_absent(std::string_view cell) {
  constexpr std::array<std::string_view, 8> words{"nan", "-nan", "-nan(ind)", "na", "n/a", "#n/a", "null", "none"};
  return cell.empty() || (cell.size() < 10 && std::ranges::find(words, lower(cell)) != words.end());
}

std::string_view from_line_starting(std::string_view text, std::string_view word, std::size_t most_lines) {
  for (; most_lines > 0 && !text.empty(); --most_lines, take_line(text)) {
    const std::string_view start = trim(first_line(text).substr(0, 40));
    const bool may_be_word = !start.empty() && (start[0] > '9' || start[0] == '"');
    if (may_be_word && squash(start).starts_with(word)) return text;
  }
  return {};
}

}  // namespace softsim
