#include "base/csv.h"

#include <algorithm>

#include "base/text.h"

namespace framelens {

Status read_csv(std::string_view text, char separator,
                const std::function<bool(const CsvRecord&)>& take) {
  CsvRecord record{.line = 1};
  std::string field;
  int line = 1;
  bool is_quoted = false;
  for (size_t i = 0; i <= text.size(); ++i) {
    const char c = i < text.size() ? text[i] : '\n';
    line += c == '\n' ? 1 : 0;
    if (is_quoted && c == '"') {
      is_quoted = text.substr(i + 1).starts_with('"');
      if (is_quoted) field += text[++i];
    } else if (!is_quoted && c == '"' && trimmed(field).empty()) {
      is_quoted = true;
    } else if (is_quoted || (c != separator && c != '\n')) {
      field += c;
    } else {
      record.fields.emplace_back(trimmed(field));
      field.clear();
      if (c == separator) continue;
      if (!std::ranges::all_of(record.fields, &std::string::empty) && !take(record)) return {};
      record.line = line;
      record.fields.clear();
    }
  }
  if (is_quoted)
    return fail("{}: a quote is not closed, so the file may be cut short", record.line);
  return {};
}

Result<std::vector<CsvRecord>> parse_csv(std::string_view text, char separator) {
  std::vector<CsvRecord> records;
  const Status status = read_csv(text, separator, [&](const CsvRecord& record) {
    records.push_back(record);
    return true;
  });
  if (!status) return status.error();
  return records;
}

}  // namespace framelens
