#include "analysis/render.h"

#include <gtest/gtest.h>

#include <cmath>

namespace framelens::analysis {
namespace {

Table sample_table() {
  return {.columns = {{"name"},
                      {"total_ns", Style::kDuration},
                      {"share", Style::kShare},
                      {"secret", Style::kHidden},
                      {"pixels"}},
          .rows = {{"a rather long name", 1'500'000, 0.5, true, Cell()},
                   {"描画", Cell(), 0.125, false, Cell()}},
          .notes = {"mind the gap"},
          .view = "demo"};
}

TEST(Render, TextAlignsByCellsAndHidesEmptyColumns) {
  EXPECT_EQ(render_text(sample_table(), std::nullopt),
            "name                  total  share\n"
            "a rather long name  1.50 ms  50.0%\n"
            "描画                      -  12.5%\n"
            "note: mind the gap\n");
}

TEST(Render, TextCutsNamesButNotNumbersToFit) {
  const std::string text = render_text(sample_table(), 30);
  EXPECT_NE(text.find("a rather long…  1.50 ms  50.0%\n"), text.npos) << text;
}

TEST(Render, TextWrapsProseUnderItsColumn) {
  const Table table{.columns = {{"topic"}, {"text", Style::kProse}},
                    .rows = {{"lost", "one two three four five six"}, {"lost", "seven"}},
                    .has_headings = false};
  EXPECT_EQ(render_text(table, 24), "lost  one two three four\n      five six\n      seven\n");
}

TEST(Render, JsonKeepsUnknownAsNull) {
  EXPECT_EQ(render_json(sample_table()), R"({"view":"demo","rows":[
{"name":"a rather long name","total_ns":1500000,"share":0.5,"secret":true,"pixels":null},
{"name":"描画","total_ns":null,"share":0.125,"secret":false,"pixels":null}
],"notes":["mind the gap"]}
)");
}

TEST(Render, CsvQuotesTextAndDisarmsFormulasButNotNumbers) {
  const Table table{
      .columns = {{"a"}, {"b"}},
      .rows = {{"=1+1", -5}, {" @x", NAN}, {"say \"hi\", twice", Cell()}, {"-a;=b", -0.5}}};
  EXPECT_EQ(render_csv(table),
            "a,b\n'=1+1,-5\n' @x,\n\"say \"\"hi\"\", twice\",\n\"'-a;=b\",-0.5\n");
}

}  // namespace
}  // namespace framelens::analysis
