#include "analysis/uninstrumented.h"

#include <algorithm>
#include <map>

#include "base/text.h"

namespace framelens::analysis {

std::vector<Uninstrumented> uninstrumented_programs(const model::Capture& capture) {
  struct Image {
    std::string_view program;      // It is mapped first, and lies lowest.
    std::optional<uint64_t> vdso;  // The last thing that exec maps. A fork has none of its own.
    bool has_loader = false;       // Wine's preloader is static, and maps the loader itself.
  };
  std::map<std::pair<uint32_t, ptrdiff_t>, Image> images;  // By process and the count of its execs.
  for (const model::ModuleLoad& load : capture.module_loads) {
    const auto process = capture.processes.find(load.pid);
    if (process == capture.processes.end()) continue;
    const std::vector<int64_t>& execs = process->second.exec_ns;
    Image& image =
        images[{load.pid, std::ranges::upper_bound(execs, load.time_ns) - execs.begin()}];
    const std::string_view name = file_name_of(capture.profile.modules[load.module].path);
    if (name == "[vdso]") {
      image.vdso = load.start;
    } else if (image.program.empty()) {
      image.program = name;
    }
    image.has_loader |= name.starts_with("ld-") || name.starts_with("ld.so");
  }
  std::vector<Uninstrumented> found;
  for (const auto& [key, image] : images) {
    if (!image.vdso || image.program.empty()) continue;
    if (*image.vdso <= UINT32_MAX) {
      found.push_back({key.first, image.program, "32-bit"});
    } else if (!image.has_loader) {
      found.push_back({key.first, image.program, "static"});
    }
  }
  return found;
}

}  // namespace framelens::analysis
