#include "softsim/store/field_emitter.hpp"

#include <algorithm>

namespace softsim {
namespace {

std::size_t text_width(std::span<const std::string> texts) {
  std::size_t width = 1;
  for (const std::string& text : texts) width = std::max(width, text.size());
  return width;
}

std::string padded(std::span<const std::string> texts, std::size_t width) {
  std::string bytes;
  for (const std::string& text : texts) bytes.append(text).append(width - text.size(), '\0');
  return bytes;
}

}  // namespace

void FieldEmitter::put_text(const std::string& path, const Dimensions& dimensions, std::span<const std::string> texts) {
  const std::size_t width = text_width(texts);
  const std::string bytes = padded(texts, width);
  sink_->append(declare({path, ElementType::text, width, dimensions, {}, role_}), std::as_bytes(std::span(bytes)));
}

std::size_t FieldEmitter::declare(const Field& field) {
  const std::string group = field.path.substr(0, field.path.rfind('/') + 1);
  const Field::Role role = field.role == Field::Role::analysis ? field.role : Field::Role::replayed;
  for (const auto& dimension : field.dimensions) {
    if (coordinates_.insert(group + dimension->name).second) send_coordinate(group + dimension->name, dimension, role);
  }
  return send_declaration(field);
}

std::size_t FieldEmitter::send_declaration(const Field& field) {
  sink_->declare(field);
  return declared_++;
}

void FieldEmitter::send_coordinate(const std::string& path, const std::shared_ptr<const Dimension>& dimension,
                                   Field::Role role) {
  if (dimension->has_labels()) {
    const std::size_t width = text_width(dimension->labels);
    const std::string bytes = padded(dimension->labels, width);
    sink_->append(send_declaration({path, ElementType::text, width, {dimension}, {}, role, true}),
                  std::as_bytes(std::span(bytes)));
    return;
  }
  const Handle<std::int64_t> field{send_declaration({path, ElementType::int64, 8, {dimension}, {}, role, true})};
  std::vector<std::int64_t> numbers;
  for (std::size_t index = 0; index < dimension->size; ++index) {
    numbers.push_back(static_cast<std::int64_t>(index) * dimension->step);
    if (numbers.size() == 32768 || index + 1 == dimension->size) {
      append(field, numbers);
      numbers.clear();
      (*progress_)("laying out", static_cast<double>(index) / static_cast<double>(dimension->size));
    }
  }
}

}  // namespace softsim
