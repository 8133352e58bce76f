// A page with the main views of a capture. It has no script, and loads nothing.
#include "analysis/render.h"
#include "analysis/views.h"
#include "base/text.h"
#include "exports/pictures.h"
#include "exports/writers.h"

namespace framelens::exports {
namespace {

constexpr size_t kReportRows = 25;

constexpr std::string_view kPageHead = R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 14px/1.45 system-ui, sans-serif; color: #1c2128; background: #fff; max-width: 1200px;
       margin: 2em auto; padding: 0 1em; }
h2 { margin: 1.8em 0 .4em; font-size: 1.2em; }
section { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .15em 1.2em .15em 0; text-align: right; vertical-align: top; white-space: nowrap; }
th { border-bottom: 1px solid #c9ced6; }
.text { text-align: left; white-space: pre-wrap; overflow-wrap: break-word; max-width: 60em; }
.note { color: #57606a; margin: .3em 0; }
svg { margin-top: 1em; }
</style>
)";

std::string table_markup(const analysis::Table& table) {
  const std::vector<analysis::TextColumn> columns = analysis::lay_out(table);
  std::string markup = "<table>\n";
  for (size_t row = table.has_headings ? 0 : 1; row <= table.rows.size(); ++row) {
    markup += "<tr>";
    for (const analysis::TextColumn& column : columns) {
      markup +=
          fmt::format("<{0}{1}>{2}</{0}>", row == 0 ? "th" : "td",
                      column.is_text ? R"( class="text")" : "", markup_text(column.cells[row]));
    }
    markup += "</tr>\n";
  }
  markup += "</table>\n";
  std::vector<std::string> notes = table.notes;
  if (table.rows_left_out > 0) {
    notes.insert(
        notes.begin(),
        fmt::format("… and {} more", format_count(static_cast<int64_t>(table.rows_left_out))));
  }
  for (const std::string& note : notes)
    markup += fmt::format("<p class=\"note\">{}</p>\n", markup_text(note));
  return markup;
}

}  // namespace

Result<std::string> write_html_report(const Job& job, Output& output) {
  const auto tree = stack_tree(job, false);
  if (!tree && job.stacks) return tree.error();
  const std::string_view name = file_name_of(job.title);
  output.add(kPageHead);
  output.add(fmt::format("<title>{0}</title></head><body>\n<h1>{0}</h1>\n", markup_text(name)));
  for (const std::string& problem : job.query.capture.problems)
    output.add(fmt::format("<p>Warning: {}</p>\n", markup_text(problem)));
  analysis::Query query = job.query;
  int64_t sections = 0;
  for (const auto& [view, heading] : std::initializer_list<std::pair<const char*, const char*>>{
           {"summary", "Summary"},
           {"hitches", "Hitches"},
           {"zones", "Zones"},
           {"samples", "Samples"},
           {"functions", "Hooked functions"},
           {"gpu", "GPU"},
           {"region-totals", "Regions"},
           {"events", "Events"},
           {"marks", "Marks"},
           {"counters", "Counters"},
           {"threads", "Threads"},
           {"sources", "What was recorded"}}) {
    const std::string_view id = view;
    query.request.top = id == "summary" || id == "sources" ? 0 : kReportRows;
    const analysis::Table table = run_view(*analysis::find_view(id), query);
    if (table.rows.empty()) continue;
    output.add(fmt::format("<section id=\"{}\"><h2>{}</h2>\n{}", id, heading, table_markup(table)));
    if (id == "summary") output.add(frame_chart(query));
    if (tree && id == (tree->kind == Stacks::kSamples ? "samples"
                       : tree->kind == Stacks::kZones ? "zones"
                                                      : "functions"))
      output.add(flame_graph(*tree, "Flame graph"));
    output.add("</section>\n");
    ++sections;
  }
  output.add("</body></html>\n");
  return count_of(sections, "section");
}

}  // namespace framelens::exports
