#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "softsim/trace/columns.hpp"

namespace softsim {

/// Reads when each hand squeezes its controller, from columns such as "left_grip" and "RightHandTrigger". It follows
/// one device's rows, or all rows.
class GripReader {
 public:
  /// `device` is empty unless the table has a row for each. Then a column needs no side.
  GripReader(const Table& table, std::string_view device);

  void read_row(const Table& table, std::size_t frame) {
    for (Column& column : columns_) read_cell(table, frame, column);
  }

  /// `times_s` are the frames'. A column with a cell that is no button's is left out, with a warning.
  void finish(std::span<const double> times_s, Recording& recording) const;

 private:
  struct Column {
    std::size_t index = 0;
    std::string name;
    std::string_view hand;
    std::vector<std::size_t> changes;  ///< The frames in which it is pressed and let go, by turns.
    std::string fault;
  };

  static void read_cell(const Table& table, std::size_t frame, Column& column);

  std::vector<Column> columns_;
};

}  // namespace softsim
