#include <nlohmann/json.hpp>

#include "analysis/render.h"

namespace framelens::analysis {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(std::monostate /*unknown*/) { return nullptr; }
template <typename T>
Json json_of(const T& value) {
  return value;
}

std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

// A row a line, which suits grep and diff, and never holds the whole table as a tree.
std::string render_json(const Table& table) {
  std::string text = "{\"view\":" + dump(table.view) + ",\"rows\":[";
  for (size_t index = 0; index < table.rows.size(); ++index) {
    Json row = Json::object();
    for (size_t i = 0; i < table.columns.size(); ++i) {
      row[std::string(table.columns[i].name)] =
          std::visit([](const auto& value) { return json_of(value); }, table.rows[index][i].value);
    }
    text += (index == 0 ? "\n" : ",\n") + dump(row);
  }
  return text + "\n],\"notes\":" + dump(table.notes) + "}\n";
}

}  // namespace framelens::analysis
