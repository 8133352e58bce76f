#include "analyzer/saved_run.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

#include "base/csv.h"
#include "base/text.h"
#include "base/text_file.h"
#include "shader/core/chip.h"

namespace framelens::analyzer {
namespace {

constexpr std::string_view kRemedy = "save a run with 'framelens shader analyze --format json'";

// A row of either format, by the names of our columns.
struct Record {
  std::string place;  // What follows the file's name in a message.
  std::map<std::string, std::string, std::less<>> cells;
};

std::string column_name_of(std::string name) {
  for (char& c : name) {
    c = c == ' ' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  for (const auto& [rga, ours] : {std::pair{"used_vgprs", "vgprs_used"},
                                  {"used_sgprs", "sgprs_used"},
                                  {"used_lds_bytes", "lds_bytes"},
                                  {"scratch_mem", "scratch_bytes"},
                                  {"isa_size", "code_bytes"},
                                  {"wavefront_size", "wave_size"}}) {
    if (name == rga) return ours;
  }
  return name;
}

Result<std::vector<Record>> records_of_json(const std::string& text) {
  nlohmann::json json;
  try {
    json = nlohmann::json::parse(text);
  } catch (const nlohmann::json::parse_error& error) {
    const std::string_view start = std::string_view(text).substr(0, error.byte);
    return fail(":{}: the JSON is damaged or cut short: {}", 1 + std::ranges::count(start, '\n'),
                kRemedy);
  } catch (const nlohmann::json::exception&) {
    return fail(": a number is too large: {}", kRemedy);
  }
  const nlohmann::json& rows = json.contains("rows") ? json["rows"] : json;
  if (!rows.is_array()) return fail(": it has no list of rows: {}", kRemedy);
  std::vector<Record> records;
  for (const nlohmann::json& row : rows) {
    Record record{.place = fmt::format(": row {}", records.size() + 1)};
    if (!row.is_object()) return fail("{} is no object: {}", record.place, kRemedy);
    for (const auto& [name, value] : row.items()) {
      std::string& cell = record.cells[column_name_of(name)];
      if (value.is_structured()) {
        cell = value.type_name();
      } else if (!value.is_null()) {
        cell = value.is_string() ? value.get<std::string>() : value.dump();
      }
    }
    records.push_back(std::move(record));
  }
  return records;
}

std::vector<std::string> column_names_of(std::vector<std::string> fields) {
  for (std::string& field : fields) field = column_name_of(field);
  return fields;
}

bool is_heading(const std::vector<std::string>& fields) {
  const std::vector<std::string> names = column_names_of(fields);
  return std::ranges::count(names, "device") > 0 && std::ranges::count(names, "vgprs_used") > 0;
}

// The heading may have a title above it, and comes again where files were joined.
Result<std::vector<Record>> records_under_headings(std::span<const CsvRecord> lines) {
  std::vector<Record> records;
  std::vector<std::string> names;
  for (const auto& [line, fields] : lines) {
    if (is_heading(fields)) {
      names = column_names_of(fields);
      while (names.back().empty()) names.pop_back();
      continue;
    }
    if (names.empty() || fields[0].starts_with('#')) continue;
    // Spreadsheets may drop the empty cells at a row's end, but never those of the figures.
    const size_t needed = std::ranges::find(names, "warnings") - names.begin();
    const auto extras = std::span(fields).subspan(std::min(names.size(), fields.size()));
    if (fields.size() < needed || !std::ranges::all_of(extras, &std::string::empty)) {
      return fail(":{}: it has {}, and the heading has {}: {}", line,
                  count_of(std::ssize(fields), "field"), names.size(), kRemedy);
    }
    Record& record = records.emplace_back(Record{.place = fmt::format(":{}", line)});
    for (size_t i = 0; i < std::min(names.size(), fields.size()); ++i) {
      // Our CSV puts an apostrophe before what a spreadsheet would take for a formula.
      const bool is_guarded = fields[i].find_first_of("=+-@") == 1 && fields[i][0] == '\'';
      record.cells[names[i]] = fields[i].substr(is_guarded ? 1 : 0);
    }
  }
  return records;
}

Result<std::vector<Record>> records_of_csv(const std::string& text) {
  const std::vector<std::string_view> lines = split(text, '\n');
  for (const char separator : {',', ';', '\t', '|'}) {
    const bool has_heading = std::ranges::any_of(lines, [separator](std::string_view line) {
      const auto records = parse_csv(line, separator);
      return records && !records->empty() && is_heading(records->front().fields);
    });
    if (!has_heading) continue;
    const auto records = parse_csv(text, separator);
    if (!records) return fail(":{}", records.error().message);
    return records_under_headings(*records);
  }
  return fail(": it is neither JSON nor CSV with the columns device and vgprs_used: {}", kRemedy);
}

// Every figure is whole, so a mark before three digits can only group thousands.
std::optional<int> parse_whole_number(std::string text) {
  const size_t mark = text.find_last_of(".,");
  if (mark != text.npos && text.size() - mark <= 3 &&
      text.find_first_not_of('0', mark + 1) == text.npos) {
    text.resize(mark);
  }
  for (const std::string_view group : {",", ".", " ", "'", "\u00a0", "\u202f", "\u2019"}) {
    for (size_t digits = 3; text.size() > digits + group.size(); digits += 3) {
      const size_t at = text.size() - digits - group.size();
      if (text.compare(at, group.size(), group) != 0) break;
      text.erase(at, group.size());
    }
  }
  const auto number = parse_number<int>(text);
  return number >= 0 && number <= 1 << 29 ? number : std::nullopt;
}

bool means_unknown(const std::string& cell) {
  const std::string word = column_name_of(cell);
  return word.empty() || word == "n/a" || word == "na" || word == "null" || word == "-";
}

Result<SavedRow> row_of(const Record& record) {
  const auto text = [&record](std::string_view name) {
    const auto cell = record.cells.find(name);
    return cell == record.cells.end() || means_unknown(cell->second) ? "" : cell->second;
  };
  std::optional<Error> error;
  const auto number = [&](std::string_view name) {
    const std::optional<int> value = parse_whole_number(text(name));
    if (!value && !text(name).empty() && !error) {
      error = fail("{}: {} is '{}', and must be a whole number", record.place, name,
                   shorten(printable(text(name)), 40));
    }
    return value;
  };
  if (text("device").empty() || !record.cells.contains("vgprs_used")) {
    return fail("{}: it has no device or no vgprs_used: {}", record.place, kRemedy);
  }
  const auto chip = shader::find_chip(text("device"));
  const std::optional<int> vgpr_spills = number("vgpr_spills");
  const std::optional<int> sgpr_spills = number("sgpr_spills");
  SavedRow row{.device = chip ? std::string((*chip)->name) : text("device"),
               .file = text("file"),
               .entry = text("entry"),
               .stage = column_name_of(text("stage")),
               .defines = text("defines"),
               .pipeline = text("pipeline"),
               .costs = {.waves = number("waves_per_simd"),
                         .vgprs = number("vgprs_used"),
                         .sgprs = number("sgprs_used"),
                         .lds_bytes = number("lds_bytes"),
                         .scratch_bytes = number("scratch_bytes"),
                         .code_bytes = number("code_bytes")},
               .wave_size = number("wave_size"),
               .limiter = text("limiter"),
               .error = text("error"),
               .mesa = text("mesa"),
               .front_end = text("front_end"),
               .assumed = text("assumed")};
  if (vgpr_spills && sgpr_spills) row.costs.spills = *vgpr_spills + *sgpr_spills;
  if (error) return *error;
  return row;
}

}  // namespace

Result<std::vector<SavedRow>> read_saved_run(const std::string& path) {
  const auto text = read_text_file(path);
  if (!text) return text.error();
  const size_t start = text->find_first_not_of(" \t\n");
  const bool is_json = start != text->npos && ((*text)[start] == '{' || (*text)[start] == '[');
  const auto records = is_json ? records_of_json(*text) : records_of_csv(*text);
  if (!records) return Error{printable(path) + records.error().message};
  if (records->empty()) return fail("{} has no rows: {}", printable(path), kRemedy);
  std::vector<SavedRow> rows;
  for (const Record& record : *records) {
    auto row = row_of(record);
    if (!row) return Error{printable(path) + row.error().message};
    rows.push_back(std::move(*row));
  }
  return rows;
}

}  // namespace framelens::analyzer
