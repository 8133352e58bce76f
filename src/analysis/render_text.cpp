#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analysis/render.h"
#include "base/text.h"

namespace framelens::analysis {
namespace {

constexpr size_t kGap = 2;
constexpr size_t kProseWidth = 100;
constexpr size_t kNarrowestColumn = 12;

std::string text_of(const Cell& cell, Style style, int64_t time_origin_ns) {
  if (const auto* text = std::get_if<std::string>(&cell.value)) {
    return printable(style == Style::kPath ? file_name_of(*text) : *text);
  }
  if (const auto* json = std::get_if<JsonText>(&cell.value)) return printable(json->text);
  if (const auto* flag = std::get_if<bool>(&cell.value)) return *flag ? "yes" : "no";
  if (const auto* real = std::get_if<double>(&cell.value)) {
    return style == Style::kShare ? format_share(*real) : fmt::format("{:.10g}", *real);
  }
  const auto* number = std::get_if<int64_t>(&cell.value);
  if (number == nullptr) return "-";
  if (style == Style::kCount) return format_count(*number);
  if (style == Style::kDuration) return format_duration(*number);
  if (style != Style::kTime) return std::to_string(*number);
  return fmt::format("{:.6f} s", static_cast<double>(*number - time_origin_ns) / 1e9);
}

std::string heading_of(std::string_view name) {
  return printable(name.substr(0, name.size() - (name.ends_with("_ns") ? 3 : 0)));
}

// Takes from the widest columns of text until all fit. Numbers are never cut.
void narrow(std::vector<TextColumn>& columns, size_t width, bool may_cut) {
  size_t total = 0;
  for (TextColumn& column : columns) {
    if (column.is_text && (may_cut || column.wraps)) column.width = std::min(column.width, width);
    total += column.width + kGap;
  }
  for (; total > width + kGap; --total) {
    TextColumn* widest = nullptr;
    for (TextColumn& column : columns) {
      const bool gives = column.is_text && (may_cut || column.wraps);
      if (gives && (widest == nullptr || column.width > widest->width)) widest = &column;
    }
    if (widest == nullptr || widest->width <= kNarrowestColumn) return;
    --widest->width;
  }
}

// Breaks at spaces. A word that is too long gets a line of its own.
std::string wrap(std::string_view text, size_t width, size_t indent) {
  std::string lines;
  size_t used = 0;
  bool first = true;
  for (const std::string_view word : split(text, ' ')) {
    const size_t size = display_width(word);
    if (!std::exchange(first, false)) {
      const bool fits = used + 1 + size <= width;
      lines += fits ? " " : "\n" + std::string(indent, ' ');
      used = fits ? used + 1 : 0;
    }
    lines += word;
    used += size;
  }
  return lines;
}

std::string line_of(const std::vector<TextColumn>& columns, size_t row) {
  std::string line;
  for (const TextColumn& column : columns) {
    if (column.wraps) {
      line += wrap(column.cells[row], column.width, display_width(line));
      continue;
    }
    const std::string text = shorten(column.cells[row], column.width);
    const std::string padding(column.width - display_width(text), ' ');
    line += (column.is_text ? text + padding : padding + text) + std::string(kGap, ' ');
  }
  line.erase(line.find_last_not_of(' ') + 1);
  return line + '\n';
}

}  // namespace

std::vector<TextColumn> lay_out(const Table& table) {
  std::vector<TextColumn> columns;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const auto [name, style] = table.columns[i];
    const bool any_known = std::any_of(table.rows.begin(), table.rows.end(),
                                       [&](const auto& row) { return row[i].known(); });
    if (style == Style::kHidden || !any_known) continue;
    TextColumn& column = columns.emplace_back(TextColumn{.wraps = style == Style::kProse});
    column.cells.emplace_back(table.has_headings ? heading_of(name) : "");
    for (size_t row = 0; row < table.rows.size(); ++row) {
      const Cell& cell = table.rows[row][i];
      std::string text = text_of(cell, style, table.time_origin_ns);
      if (!table.branches.empty() && (name == "function" || name == "name")) {
        text.insert(0, table.branches[row]);
      }
      // Without headings the first column labels groups of rows, and is not repeated.
      const bool repeats =
          !table.has_headings && i == 0 && row > 0 && cell == table.rows[row - 1][0];
      column.cells.push_back(repeats || (column.wraps && !cell.known()) ? "" : std::move(text));
      column.is_text = column.is_text || std::holds_alternative<std::string>(cell.value);
    }
    for (const std::string& cell : column.cells) {
      column.width = std::max(column.width, display_width(cell));
    }
  }
  return columns;
}

std::string render_text(const Table& table, std::optional<size_t> width) {
  const size_t line_width = std::max(width.value_or(kProseWidth), 2 * kNarrowestColumn);
  std::vector<TextColumn> columns =
      table.listing.empty() ? lay_out(table) : std::vector<TextColumn>();
  narrow(columns, line_width, width.has_value());

  std::string text = table.rows.empty() && table.listing.empty() ? "(no rows)\n" : "";
  for (const std::string& line : table.listing) {
    const std::string cut = width ? shorten(line, line_width) : line;
    text += cut.substr(0, cut.find_last_not_of(' ') + 1) + '\n';
  }
  for (size_t row = table.has_headings ? 0 : 1; !columns.empty() && row <= table.rows.size();
       ++row) {
    text += line_of(columns, row);
  }
  if (table.rows_left_out > 0) {
    text += fmt::format("… and {} more; --top N shows N, and --top 0 all\n",
                        format_count(static_cast<int64_t>(table.rows_left_out)));
  }
  for (const std::string& note : table.notes) {
    text += "note: " + wrap(printable(note), line_width - 6, 6) + '\n';
  }
  return text;
}

}  // namespace framelens::analysis
