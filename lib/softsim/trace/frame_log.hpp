#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace softsim {

/// The times in seconds of the frames that a table lists, by their time stamps or by their lengths. They rise.
/// What had to be guessed is added to `warnings`.
std::vector<double> parse_frame_log(std::string_view bytes, const std::string& place,
                                    std::vector<std::string>& warnings);

}  // namespace softsim
