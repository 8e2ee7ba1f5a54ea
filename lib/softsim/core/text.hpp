#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace softsim {

/// Where a search of text finds what is not there.
inline constexpr std::size_t nowhere = std::string_view::npos;

/// A file's bytes as UTF-8 with "\n" line ends and no byte-order mark. Reads UTF-8, UTF-16 and Windows-1252.
/// Empty if the bytes are not text.
std::optional<std::string> decode_text(std::string_view bytes);

/// Whether `decode_text` would give these very bytes, as is quick to see for ASCII. A large file then needs no copy.
bool is_plain_text(std::string_view bytes);

/// `text` with control characters and bytes that are not UTF-8 escaped, so that it is safe on a terminal and in JSON.
std::string printable(std::string_view text);

/// `text` in quotes, shortened if it is long. For naming a user's value in a message.
std::string in_quotes(std::string_view text);

/// Without leading and trailing white space.
std::string_view trim(std::string_view text);

/// With ASCII letters in lower case.
std::string lower(std::string_view text);

/// Lower case, without ASCII punctuation or spaces: "Left_Hand" and "leftHand" both give "lefthand".
std::string squash(std::string_view text);

/// The whole of `text` as a decimal number, whatever the locale. "nan" and "inf" are numbers here.
std::optional<double> parse_number(std::string_view text, char decimal_point = '.');

/// A remedy for a name that is not among `allowed`: the nearest, if one is near, and the list.
std::string suggest(std::string_view name, std::span<const std::string> allowed);

/// "1 frame", "2 frames".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace softsim
