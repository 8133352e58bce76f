// CSV as spreadsheets save it.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace framelens {

struct CsvRecord {
  int line = 0;
  std::vector<std::string> fields;
};

// Records whose fields are all empty are left out, and so are spaces around a field. The text has
// LF line ends. An error starts with a line number.
Result<std::vector<CsvRecord>> parse_csv(std::string_view text, char separator);

// The same, a record at a time, until `take` returns false.
Status read_csv(std::string_view text, char separator,
                const std::function<bool(const CsvRecord&)>& take);

}  // namespace framelens
