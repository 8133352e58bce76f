// A window on one of `report`'s tables.
#include <fmt/ranges.h>

#include "analysis/bottleneck.h"
#include "analysis/event_filter.h"
#include "analysis/region_selection.h"
#include "analysis/render.h"
#include "analysis/views.h"
#include "base/text.h"
#include "serve/replies.h"

namespace framelens::serve {
namespace {

using analysis::Style;
using analysis::Table;

// A row takes up to a kilobyte.
constexpr int64_t kMostTableRows = 2'000'000;
constexpr int64_t kMostRowsAtOnce = 50'000;

Result<analysis::Request> request_of(const Snapshot& snapshot, Parameters& parameters) {
  // By SampleGrouping.
  constexpr std::array<std::string_view, 5> kGroupings{"function", "top-down", "bottom-up",
                                                       "thread", "line"};
  analysis::Request request = snapshot.request;
  if (const auto first = parameters.number("first_frame", 0, INT32_MAX))
    request.frames = {*first, parameters.number("last_frame", *first, INT32_MAX).value_or(*first)};
  request.from_ns = parameters.number("from", 0, Parameters::kMostTimeNs);
  request.to_ns = parameters.number("to", request.from_ns.value_or(0), Parameters::kMostTimeNs);
  request.thread = parameters.text("thread");
  request.regions = parameters.all("region");
  request.function = parameters.text("function");
  request.shader = parameters.text("shader");
  request.events.groups = parameters.all("group");
  request.top = parameters.number("top", 1, kMostTableRows).value_or(kMostTableRows);
  for (const std::string& text : parameters.all("where")) {
    auto condition = analysis::EventCondition::parse(text);
    if (!condition) return fail("'{}': {}", printable(text), condition.error().message);
    request.events.conditions.push_back(std::move(*condition));
  }
  const auto* grouping = std::ranges::find(kGroupings, parameters.text("by").value_or("function"));
  if (grouping == kGroupings.end()) return fail("by is one of {}", fmt::join(kGroupings, ", "));
  request.grouping = static_cast<analysis::SampleGrouping>(grouping - kGroupings.begin());
  if (!parameters.status()) return parameters.status().error();
  if (const Status status = check_event_request(snapshot.capture(), request.events); !status)
    return status.error();
  return request;
}

// The summary's line on what limits the frame rate. The whole summary would wait for every zone.
Table bound_table(const analysis::Query& query) {
  Table table{.columns = {{"text", Style::kProse}}};
  if (const auto stats = analysis::frame_stats(query))
    table.rows.push_back({find_bottleneck(query, *stats).sentence()});
  return table;
}

Result<Table> table_for(const Snapshot& snapshot, const std::string& name,
                        const analysis::Query& query, const Parameters& parameters) {
  if (const analysis::View* view = analysis::find_view(name)) return run_view(*view, query);
  if (name == "callers") return callers_table(query);
  if (name == "zone-histogram")
    return zone_histogram_table(query, parameters.text("zone").value_or(""));
  if (name == "bound") return bound_table(query);
  if (name == "shader-source") return shader_source_table(query);
  if (name == "wave-isa") return wave_isa_table(query);
  if (name != "diff" && name != "flame-diff") return fail("there is no view '{}'", printable(name));
  if (!snapshot.before) return fail("there is nothing to compare with: give --against BEFORE");
  // Thread ids differ from run to run, so both sides go by the name.
  analysis::Request request = query.request;
  const std::vector<bool>& threads = query.selection.threads;
  if (request.thread)
    request.thread =
        snapshot.capture().threads[std::ranges::find(threads, true) - threads.begin()].name;
  const auto after = analysis::Query::resolve(snapshot.capture(), request);
  if (!after) return after.error();
  const auto before = analysis::Query::resolve(
      *snapshot.before, {.thread = request.thread, .series = request.series});
  if (!before) return fail("the earlier capture: {}", before.error().message);
  return name == "diff" ? diff_table(*before, *after) : flame_diff_table(*before, *after);
}

bool is_among(std::string_view name, std::string_view names) {
  return std::ranges::count(split(names, ' '), name) > 0;
}

bool can_take_regions(std::string_view name) {
  return is_among(name, "callers zone-histogram") || analysis::can_select_regions(name, {});
}

// What the page must say, where the selection does not do to a table what it does to the others.
std::string caveat_of(const std::string& name, const Parameters& parameters) {
  constexpr std::string_view kTimeless = "processes region-tree sources unhooked";
  constexpr std::string_view kThreadless =
      "counter-values counters frames hitch-causes hitch-details hitches module-loads shader-lines "
      "shader-source shaders story wave-isa wave-shaders waves";
  const bool has_time =
      parameters.has("first_frame") || parameters.has("from") || parameters.has("to");
  std::vector<std::string> sentences;
  if (is_among(name, kTimeless) &&
      (has_time || parameters.has("thread") || parameters.has("region")))
    return "This is of the whole capture, whatever is selected.";
  if (parameters.has("thread") && is_among(name, kThreadless))
    sentences.emplace_back("This is of all threads.");
  if (parameters.has("region") && !can_take_regions(name))
    sentences.emplace_back(
        "This cannot be narrowed to every instance of a region: click one on the timeline.");
  if (is_among(name, "diff flame-diff")) {
    if (has_time)
      sentences.emplace_back("The selected time is compared with all of the earlier capture.");
    if (parameters.has("thread"))
      sentences.emplace_back("Both captures are narrowed to the threads of that name.");
  }
  return join(sentences, " ");
}

Result<Table> make_table(const Snapshot& snapshot, Parameters& parameters) {
  const std::string name = parameters.text("view").value_or("summary");
  auto request = request_of(snapshot, parameters);
  if (!request) return request.error();
  if (!can_take_regions(name)) request->regions.clear();
  const auto query = analysis::Query::resolve(snapshot.capture(), *request);
  if (!query) return query.error();
  return table_for(snapshot, name, *query, parameters);
}

// Text output leaves some columns out, and so gives them no style.
Style style_of(const analysis::Column& column) {
  constexpr std::array<std::string_view, 8> kMoments{"time_ns",   "start_ns",  "end_ns",
                                                     "first_ns",  "last_ns",   "submitted_ns",
                                                     "issued_ns", "created_ns"};
  if (column.style != Style::kHidden) return column.style;
  if (std::ranges::count(kMoments, column.name) > 0) return Style::kTime;
  if (column.name.ends_with("_ns")) return Style::kDuration;
  return column.name.ends_with("share") ? Style::kShare : Style::kPlain;
}

std::string row_json(std::span<const analysis::Cell> row, std::span<const Style> styles,
                     int64_t origin_ns) {
  std::string text = "[";
  for (size_t i = 0; i < row.size(); ++i) {
    const auto* time_ns = styles[i] == Style::kTime ? std::get_if<int64_t>(&row[i].value) : nullptr;
    const auto* whole = std::get_if<int64_t>(&row[i].value);
    if (i > 0) text += ',';
    if (time_ns != nullptr) {
      text += std::to_string(*time_ns - origin_ns);
    } else if (whole != nullptr &&
               (*whole > Parameters::kMostTimeNs || *whole < -Parameters::kMostTimeNs)) {
      text += fmt::format("\"{}\"", *whole);  // JavaScript would round it.
    } else if (const auto* json = std::get_if<analysis::JsonText>(&row[i].value)) {
      text += dump_json(json->text);
    } else {
      text += analysis::render_json(row[i]);
    }
  }
  return text + ']';
}

}  // namespace

Reply table_reply(TableCache& cache, const Snapshot& snapshot, Parameters& parameters,
                  const std::function<bool()>& is_wanted) {
  // By Style.
  constexpr std::array<std::string_view, 7> kStyles{"plain",    "path", "prose", "count",
                                                    "duration", "time", "share"};
  const size_t offset = parameters.number("offset", 0, kMostTableRows).value_or(0);
  const size_t count = parameters.number("count", 0, kMostRowsAtOnce).value_or(100);
  if (!parameters.status()) return parameters.status().error();
  RowOrder order{.sort = parameters.text("sort").value_or(""),
                 .descending = parameters.has("descending"),
                 .filter = parameters.text("filter").value_or(""),
                 .known = parameters.text("known").value_or("")};
  for (const std::string& text : parameters.all("only")) {
    const size_t equals = text.find('=');
    if (equals == std::string::npos) return fail("only is given as COLUMN=VALUE");
    order.only.emplace_back(text.substr(0, equals), text.substr(equals + 1));
  }
  for (const std::string& text : parameters.all("closed"))
    order.closed.insert(parse_number<uint32_t>(text).value_or(UINT32_MAX));
  const auto cached =
      cache.get(parameters.key_without(
                    {"offset", "count", "sort", "descending", "filter", "known", "only", "closed"}),
                snapshot.generation, is_wanted, [&] { return make_table(snapshot, parameters); });
  if (!cached) return cached.error();
  const auto rows = (*cached)->rows_in(order);
  if (!rows) return rows.error();

  const Table& table = (*cached)->table();
  Json columns = Json::array();
  std::vector<Style> styles;
  for (const analysis::Column& column : table.columns) {
    columns.push_back(
        {{"name", column.name},
         {"style", kStyles[static_cast<size_t>(styles.emplace_back(style_of(column)))]},
         {"hidden", column.style == Style::kHidden}});
  }
  std::vector<std::string> lines;
  std::vector<int64_t> forks;
  for (size_t i = offset; i < std::min(offset + count, (*rows)->size()); ++i) {
    const uint32_t row = (**rows)[i];
    lines.push_back(row_json(table.rows[row], styles, snapshot.capture().time.start_ns));
    if ((*cached)->is_tree()) forks.push_back((*cached)->has_children(row) ? int64_t{row} : -1);
  }
  return fmt::format(
      R"({{"columns":{},"total":{},"unfiltered":{},"left_out":{},"forks":{},"caveat":{},"notes":{},"rows":[{}]}})",
      dump_json(columns), (*rows)->size(), table.rows.size(), table.rows_left_out, dump_json(forks),
      dump_json(caveat_of(parameters.text("view").value_or(""), parameters)),
      dump_json(table.notes), join(lines, ","));
}

}  // namespace framelens::serve
