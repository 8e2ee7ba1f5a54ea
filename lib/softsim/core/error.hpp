#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "softsim/core/export.hpp"

namespace softsim {

/// The one exception for anything that is not a bug of ours. `what()` reads "PLACE: CAUSE. REMEDY."
class SOFTSIM_PUBLIC Error : public std::runtime_error {
 public:
  /// The Python package maps these to exceptions by their order.
  enum class Kind : std::uint8_t {
    bad_input,     ///< Bad usage or content. Exit status 2.
    missing_file,  ///< An input that does not exist. Exit status 2.
    io,            ///< The system would not read or write. Exit status 3.
    damaged,       ///< A run file that opens but is not what was written. Exit status 1.
  };

  /// `place` is a file, with a line or JSON path where there is one, or an option. Any part but `cause` may be empty.
  Error(std::string_view place, std::string_view cause, std::string_view remedy = {}, Kind kind = Kind::bad_input)
      : std::runtime_error(compose(place, cause, remedy)), kind_(kind) {}

  [[nodiscard]] Kind kind() const noexcept { return kind_; }

 private:
  static std::string compose(std::string_view place, std::string_view cause, std::string_view remedy);

  Kind kind_;
};

}  // namespace softsim
