// A CSV file with headings, in whatever dialect a spreadsheet has saved it.
#pragma once

#include <functional>
#include <span>
#include <unordered_map>

#include "base/csv.h"
#include "convert/importer.h"

namespace framelens::convert {

// Headings are in lower case throughout.
using Headings = std::span<const std::string_view>;

class CsvRow {
 public:
  using Columns = std::unordered_map<std::string_view, size_t>;

  CsvRow(const Input& input, const Columns& columns, const CsvRecord& record)
      : input_(input), columns_(columns), record_(record) {}

  bool has(std::string_view heading) const { return columns_.contains(heading); }
  // The first of them that the table has, or else an empty one.
  std::string_view first_of(std::initializer_list<std::string_view> headings) const;

  // Empty if there is no such column.
  std::string_view text(std::string_view heading) const;
  // With a decimal point or comma. Nothing for an empty field, for "NA" and for what is not finite.
  Result<std::optional<double>> number(std::string_view heading) const;

  Error error(std::string_view message) const { return input_.error_at(record_.line, message); }

 private:
  const Input& input_;
  const Columns& columns_;
  const CsvRecord& record_;
};

// Whether one of the first lines has all these headings. A title may come before it.
bool has_headings(const Input& input, Headings needed);

// Visits the rows beneath that line, which may be repeated. Returns a warning if the file ends in
// the middle of a row, as the log of a killed program does, or else empty text.
Result<std::string> read_csv_table(const Input& input, Headings needed,
                                   const std::function<Status(const CsvRow&)>& visit);

}  // namespace framelens::convert
