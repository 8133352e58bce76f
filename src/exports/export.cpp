#include "exports/export.h"

#include "base/text.h"
#include "base/text_file.h"
#include "exports/writers.h"

namespace framelens::exports {

std::span<const Format> all_formats() {
  static const std::vector<Format> kFormats{
      {"perfetto",
       "The timeline, for ui.perfetto.dev",
       {".pftrace", ".perfetto-trace"},
       false,
       write_perfetto},
      {"chrome-json",
       "The timeline, as Chrome's trace events",
       {".json"},
       false,
       write_chrome_json},
      {"pprof", "Stacks, for pprof", {".pprof", ".pb.gz"}, true, write_pprof},
      {"folded", "Stacks, one to a line", {".folded"}, true, write_folded},
      {"flame-graph", "Stacks, as a picture", {".svg"}, true, write_flame_graph},
      {"html",
       "A report in one file, to attach to a bug",
       {".html", ".htm"},
       true,
       write_html_report},
  };
  return kFormats;
}

const Format* format_for_path(std::string_view path) {
  const std::string name = lower_case(path);
  for (const Format& format : all_formats()) {
    if (std::ranges::any_of(format.endings, [&](auto ending) { return name.ends_with(ending); }))
      return &format;
  }
  return nullptr;
}

Result<std::string> export_file(const Job& job, const Format& format, const std::string& path) {
  Result<std::string> what = std::string();
  const Status status = write_file(path, [&](int fd) -> Status {
    Output output(fd);
    what = format.write(job, output);
    return what ? output.flush() : what.error();
  });
  if (what && !status) return status.error();
  return what;
}

}  // namespace framelens::exports
