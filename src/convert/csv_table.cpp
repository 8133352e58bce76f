#include "convert/csv_table.h"

#include <algorithm>
#include <cmath>

namespace framelens::convert {
namespace {

constexpr size_t kMostBytesToHeadings = 8192;

bool holds_headings(const CsvRecord& record, Headings needed) {
  return std::ranges::all_of(needed, [&](std::string_view heading) {
    return std::ranges::any_of(record.fields, [&](const std::string& field) {
      return field.size() == heading.size() && lower_case(field) == heading;
    });
  });
}

std::optional<char> separator_of(const Input& input, Headings needed) {
  for (const std::string_view line : split(input.text().substr(0, kMostBytesToHeadings), '\n')) {
    for (const char separator : {',', ';', '\t', '|'}) {
      const auto records = parse_csv(line, separator);
      if (records && !records->empty() && holds_headings(records->front(), needed))
        return separator;
    }
  }
  return std::nullopt;
}

// Spreadsheets pad rows with empty fields.
size_t used_width(const CsvRecord& record) {
  return record.fields.rend() -
         std::find_if_not(record.fields.rbegin(), record.fields.rend(),
                          [](const std::string& field) { return field.empty(); });
}

// Of points and commas the last is the decimal sign, and any before it group thousands. So do
// spaces, also the two kinds that do not break.
std::string with_decimal_point(std::string_view text) {
  const size_t sign = text.find_last_of(".,");
  const bool is_decimal = sign != text.npos && text.find(text[sign]) == sign;
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '.' && text[i] != ',' && text[i] != ' ') plain += text[i];
    for (const std::string_view space : {"\u00A0", "\u202F"}) {
      if (plain.ends_with(space)) plain.resize(plain.size() - space.size());
    }
    if (i == sign && is_decimal) plain += '.';
  }
  return plain;
}

}  // namespace

std::string_view CsvRow::first_of(std::initializer_list<std::string_view> headings) const {
  const auto* found = std::ranges::find_if(headings, [&](auto heading) { return has(heading); });
  return found != headings.end() ? *found : std::string_view();
}

std::string_view CsvRow::text(std::string_view heading) const {
  const auto column = columns_.find(heading);
  return column != columns_.end() ? record_.fields[column->second] : std::string_view();
}

Result<std::optional<double>> CsvRow::number(std::string_view heading) const {
  const std::string plain = with_decimal_point(text(heading));
  if (plain.empty() || plain == "NA" || plain == "#N/A") return std::optional<double>();
  double value = 0;
  const auto [stop, problem] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
  if (problem == std::errc() && stop == plain.data() + plain.size())
    return std::isfinite(value) ? std::optional(value) : std::nullopt;
  return error(
      fmt::format("{} is '{}', which is no number. If a spreadsheet has changed it, "
                  "import the original file",
                  heading, shorten(printable(text(heading)), 40)));
}

bool has_headings(const Input& input, Headings needed) {
  return separator_of(input, needed).has_value();
}

Result<std::string> read_csv_table(const Input& input, Headings needed,
                                   const std::function<Status(const CsvRow&)>& visit) {
  const auto separator = separator_of(input, needed);
  if (!separator) {
    const std::vector<std::string> names(needed.begin(), needed.end());
    return input.error("it has no line with the headings " + join(names, " and "));
  }
  const auto last_line = 1 + std::ranges::count(input.text(), '\n');
  std::vector<std::string> headings;
  CsvRow::Columns columns;
  std::string warning;
  Status status;
  const Status syntax = read_csv(input.text(), *separator, [&](const CsvRecord& record) {
    if (holds_headings(record, needed)) {
      headings.assign(record.fields.begin(), record.fields.end());
      headings.resize(used_width(record));
      columns.clear();
      for (size_t i = 0; i < headings.size(); ++i) {
        headings[i] = lower_case(headings[i]);
        if (!headings[i].empty()) columns.emplace(headings[i], i);
      }
    } else if (headings.empty()) {
      return true;
    } else if (record.fields.size() < headings.size() && record.line == last_line) {
      warning = fmt::format("the file ends in the middle of line {}, which is left out", last_line);
    } else if (record.fields.size() < headings.size() || used_width(record) > headings.size()) {
      status = input.error_at(
          record.line, fmt::format("this row has {} fields and the headings have {}: mend or "
                                   "remove it",
                                   record.fields.size(), headings.size()));
    } else {
      status = visit(CsvRow(input, columns, record));
    }
    return static_cast<bool>(status);
  });
  if (!syntax) return fail("{}:{}", input.name(), syntax.error().message);
  if (!status) return status.error();
  return warning;
}

}  // namespace framelens::convert
