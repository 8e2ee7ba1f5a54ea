#include "softsim/core/error.hpp"

#include "softsim/core/text.hpp"

namespace softsim {

std::string Error::compose(std::string_view place, std::string_view cause, std::string_view remedy) {
  std::string message(place);
  if (!place.empty()) message += ": ";
  message.append(cause).append(".");
  if (!remedy.empty()) message.append(" ").append(remedy).append(remedy.ends_with('?') ? "" : ".");
  return printable(message);
}

}  // namespace softsim
