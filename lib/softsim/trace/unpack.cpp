// Engines print a vector as one piece of text: Unity "(0.1, 1.6, 0.2)", Unreal "X=0.1 Y=1.6 Z=0.2".
#include <fmt/format.h>

#include <algorithm>

#include "softsim/core/text.hpp"
#include "softsim/trace/columns.hpp"

namespace softsim {
namespace {

struct Part {
  std::string key;  ///< Empty for a cell that is not packed.
  std::string_view value;
};

using Cell = std::vector<Part>;

bool is_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_';
}

std::string_view without(std::string_view text, std::string_view letters) {
  text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
  return text.substr(0, text.find_last_not_of(letters) + 1);
}

/// At the separators that no quote or bracket encloses. Blanks beside "=" separate nothing.
std::vector<std::string_view> split_outside(std::string_view line, char separator) {
  std::vector<std::string_view> cells;
  int depth = 0;
  bool is_quoted = false;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= line.size(); ++at) {
    const char letter = at < line.size() ? line[at] : separator;
    if (letter == '"') is_quoted = !is_quoted;
    if (std::string_view("([{").find(letter) != nowhere) ++depth;
    if (std::string_view(")]}").find(letter) != nowhere) --depth;
    if (letter != separator || (at < line.size() && (depth > 0 || is_quoted))) continue;
    if (separator == ' ' && at > 0 && at < line.size() && line[at - 1] == ' ') continue;  // Judged at the first blank.
    const std::string_view cell = trim(line.substr(start, at - start));
    const bool is_open = cell.empty() || cell.ends_with('=') || trim(line.substr(at)).starts_with('=');
    if (separator == ' ' && is_open) continue;
    cells.push_back(without(cell, "\" "));
    start = at + 1;
  }
  return cells;
}

/// "(1, 2, 3)" or "pos [1 2 3]".
Cell as_tuple(std::string_view cell) {
  const std::size_t opening = cell.find_first_of("([");
  if (opening == nowhere || !(cell.ends_with(')') || cell.ends_with(']'))) return {};
  std::string label(without(cell.substr(0, opening), " :="));
  if (lower(label).starts_with("vector")) label.clear();
  std::string_view inner = trim(cell.substr(opening + 1, cell.size() - opening - 2));
  const std::string_view between = inner.find_first_of("; ") != nowhere ? "; " : ",";
  Cell parts;
  for (; !inner.empty() && parts.size() < 4; inner = without(inner, "; ,")) {
    const std::string_view piece = inner.substr(0, inner.find_first_of(between));
    parts.push_back({label + (label.empty() ? "" : ".") + "xyzw"[parts.size()], without(piece, ",")});
    if (!is_number(parts.back().value)) return {};
    inner.remove_prefix(piece.size());
  }
  return inner.empty() && parts.size() >= 3 ? parts : Cell{};
}

/// "x = 1", "X=1 Y=2 Z=3" or "(x: 1, y: 2, z: 3)".
Cell as_keyed(std::string_view cell) {
  constexpr std::string_view filler = " ,;\"'()[]{}";
  Cell parts;
  for (cell = without(cell, filler); !cell.empty(); cell = without(cell, filler)) {
    const std::size_t mark = cell.find_first_of("=:");
    if (mark == nowhere || !is_letter(cell[0])) return {};
    const std::string_view rest = trim(cell.substr(mark + 1));
    parts.push_back({std::string(without(cell.substr(0, mark), filler)),
                     without(rest.substr(0, rest.find_first_not_of("0123456789+-.,eE")), ",")});
    if (!is_number(parts.back().value)) return {};
    cell = rest.substr(parts.back().value.size());
  }
  if (parts.size() == 3 && lower(parts[0].key + parts[1].key + parts[2].key) == "pyr") {
    parts = {{"pitch", parts[0].value}, {"yaw", parts[1].value}, {"roll", parts[2].value}};
  }
  return parts;
}

std::vector<Cell> parse_row(std::string_view line, char separator) {
  std::vector<Cell> row;
  for (const std::string_view text : split_outside(trim(line), separator)) {
    Cell cell = as_tuple(text);
    if (cell.empty()) cell = as_keyed(text);
    row.push_back(cell.empty() ? Cell{{"", text}} : std::move(cell));
  }
  return row;
}

bool has_same_keys(const Cell& a, const Cell& b) {
  return std::ranges::equal(a, b, [](const Part& x, const Part& y) { return lower(x.key) == lower(y.key); });
}

bool is_alike(const Cell& a, const Cell& b) {
  return has_same_keys(a, b) || is_absent(a[0].value) || is_absent(b[0].value);
}

std::size_t packed_parts(const std::vector<Cell>& row) {
  std::size_t count = 0;
  for (const Cell& cell : row) count += cell[0].key.empty() ? 0 : cell.size();
  return count;
}

bool is_blank(std::string_view line) { return without(line, "\n\t;,| ").empty() || is_comment(line); }

/// With no names, a tuple of four can only be a quaternion.
void name_quaternions(std::vector<std::string>& header) {
  for (std::size_t at = 3; at < header.size(); ++at) {
    if (header[at] != "w" || header[at - 3] != "x") continue;
    for (std::size_t part = at - 3; part <= at; ++part) header[part].insert(0, "q");
  }
}

/// `above` is the nearest line above the rows that could be a header. It may name the cells, or the numbers in them.
std::vector<std::string> header_for(const std::vector<Cell>& shape, std::string_view above, char separator) {
  std::vector<std::string_view> names = split_outside(without(above, "#\n "), separator);
  names.resize(filled_size(names));
  std::vector<std::string> header;
  const bool names_cells = names.size() == shape.size() && std::ranges::none_of(names, is_number);
  for (std::size_t index = 0; index < shape.size(); ++index) {
    const std::string name(names_cells ? names[index] : "");
    for (const Part& part : shape[index]) {
      if (part.key.empty()) header.push_back(names_cells ? name : std::to_string(header.size() + 1));
      if (!part.key.empty())
        header.push_back(name.empty() || lower(name) == lower(part.key) ? part.key : name + "." + part.key);
    }
  }
  if (!names_cells && names.size() == header.size() && names_positions(names)) return {names.begin(), names.end()};
  name_quaternions(header);
  return header;
}

void add_row(const std::vector<Cell>& shape, std::vector<Cell> row, bool may_be_cut, std::string& rows) {
  for (std::size_t index = 0; index < row.size(); ++index) {
    const bool is_odd = index < shape.size() && !has_same_keys(row[index], shape[index]);
    if (is_odd && may_be_cut && index + 1 == row.size()) return;
    if (is_odd && is_absent(row[index][0].value)) row[index].resize(shape[index].size());
    for (const Part& part : row[index]) {
      if (index > 0 || &part != row[index].data()) rows += '\t';
      // A value under another key than the first row's must not pass for that one.
      if (is_odd && !part.key.empty()) rows += part.key + "=";
      rows += part.value;
    }
  }
}

Unpacked unpack_rows(std::string_view rest, std::size_t line, std::string_view above, char separator) {
  std::vector<Cell> shape = parse_row(first_line(rest), separator);
  // A cell that is empty at first, as when an eye is shut, has the shape that it is first given.
  std::string_view later = rest;
  for (std::size_t empty = 1; empty > 0 && !later.empty() && rest.size() - later.size() < 2'000'000;) {
    const std::vector<Cell> row = parse_row(take_line(later), separator);
    empty = 0;
    for (std::size_t index = 0; index < shape.size(); ++index) {
      if (is_absent(shape[index][0].value) && row.size() == shape.size()) shape[index] = row[index];
      if (is_absent(shape[index][0].value)) ++empty;
    }
  }
  const std::size_t named = filled_size(split_outside(without(above, "#\n "), separator));
  while (shape.back()[0].value.empty() && shape.size() != named) shape.pop_back();
  Unpacked result{header_for(shape, above, separator), std::string(line - 1, '\n')};
  result.has_tuples_of_four = first_line(rest).find_first_of("=:") == nowhere &&
                              std::ranges::any_of(shape, [](const Cell& cell) { return cell.size() == 4; });
  while (!rest.empty()) {
    const std::string_view text = take_line(rest);
    if (!is_blank(text)) add_row(shape, parse_row(text, separator), !text.ends_with('\n'), result.rows);
    if (text.ends_with('\n')) result.rows += '\n';
  }
  return result;
}

}  // namespace

std::optional<Unpacked> unpack(std::string_view text) {
  std::string_view above;
  for (std::size_t number = 1; number <= 202 && !text.empty(); ++number) {
    std::string_view rest = text;
    const std::string_view line = take_line(rest);
    if (!is_blank(line) && line.size() < 1'000'000 && line.find_first_of("([=:") != nowhere) {
      std::string_view next = take_line(rest);
      while (is_blank(next) && !rest.empty()) next = take_line(rest);
      for (const char separator : separators) {
        const std::vector<Cell> row = parse_row(line, separator);
        if (row.size() > 1 && packed_parts(row) >= 3 && std::ranges::equal(row, parse_row(next, separator), is_alike) &&
            packed_parts(parse_row(next, separator)) >= 3) {
          return unpack_rows(text, number, above, separator);
        }
      }
    }
    if (!is_blank(line) || (above.empty() && line.starts_with('#'))) above = line;
    take_line(text);
  }
  return std::nullopt;
}

}  // namespace softsim
