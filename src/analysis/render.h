// A table as text, CSV or JSON. Names from a capture stay text in each: they cannot drive a
// terminal, become a spreadsheet formula, or break out of a string.
#pragma once

#include <optional>
#include <string>

#include "analysis/table.h"

namespace framelens::analysis {

struct TextColumn {
  std::vector<std::string> cells;  // Printable, and the heading first.
  size_t width = 0;
  bool is_text = false;
  bool wraps = false;
};

// The columns that people are shown.
std::vector<TextColumn> lay_out(const Table& table);

// Cuts and wraps to `width` cells. With none, nothing is cut, and only prose is wrapped.
std::string render_text(const Table& table, std::optional<size_t> width);

// RFC 4180 with LF line ends. It has no place for the notes.
std::string render_csv(const Table& table);

std::string render_json(const Table& table);
std::string render_json(const Cell& cell);

}  // namespace framelens::analysis
