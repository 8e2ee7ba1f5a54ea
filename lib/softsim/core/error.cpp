#include "softsim/core/error.hpp"

#include <system_error>

#include "softsim/core/text.hpp"

namespace softsim {

std::string Error::compose(std::string_view place, std::string_view cause, std::string_view remedy) {
  std::string message(place);
  if (!place.empty()) message += ": ";
  message.append(cause).append(".");
  if (!remedy.empty()) message.append(" ").append(remedy).append(remedy.ends_with('?') ? "" : ".");
  return printable(message);
}

std::string system_message(int code) { return std::generic_category().message(code); }

}  // namespace softsim
