#include "targets.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <map>

#include "analysis/render.h"
#include "analysis/views.h"
#include "base/text.h"
#include "capture/validator.h"

namespace framelens::fuzz {
namespace {

using Target = void (*)(std::string_view);

Target chosen_target() {
  const std::map<std::string_view, Target> targets{
      {"binary", binary_target},     {"capture", capture_target},
      {"etl", etl_target},           {"isa", isa_target},
      {"manifest", manifest_target}, {"regions", regions_target},
      {"rings", rings_target},       {"settings", settings_target},
      {"spirv", spirv_target},       {"text-import", text_import_target}};
  const char* name = std::getenv("FRAMELENS_FUZZ_TARGET");
  const auto found = targets.find(name != nullptr ? name : "");
  require(found != targets.end(), "FRAMELENS_FUZZ_TARGET names no target");
  return found->second;
}

struct ScratchFolder {
  ScratchFolder() { require(mkdtemp(path.data()) != nullptr, "no scratch folder"); }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::string path = std::filesystem::temp_directory_path() / "framelens-fuzz-XXXXXX";
};

}  // namespace

void require(bool holds, std::string_view what) {
  if (holds) return;
  fmt::print(stderr, "broken promise: {}\n", printable(what));
  std::abort();
}

void require_valid_capture(const std::string& path) {
  const auto condition = capture::validate(path);
  require(static_cast<bool>(condition), "the output is no capture");
  require(condition->problems.empty(), join(condition->problems, "; "));
}

void render_views(const analysis::Query& query, const std::string& glob) {
  for (const analysis::View& view : analysis::all_views()) {
    if (!matches_glob(glob, view.name)) continue;
    const analysis::Table table = run_view(view, query);
    for (const auto& row : table.rows)
      require(row.size() == table.columns.size(), "a row has another number of cells");
    const std::string text = render_text(table, 100);
    require(text.find('\x1B') == std::string::npos,
            fmt::format("the {} view can drive a terminal", view.name));
    for (const std::string& output : {text, render_csv(table), render_json(table)})
      require(valid_utf8(output) == output, fmt::format("the {} view is not UTF-8", view.name));
  }
}

MemoryFile::MemoryFile(std::string_view bytes, size_t size)
    : file_(memfd_create("input", MFD_CLOEXEC | MFD_ALLOW_SEALING)) {
  require(ftruncate(fd(), static_cast<off_t>(size)) == 0 && write_all(fd(), bytes) &&
              fcntl(fd(), F_ADD_SEALS, F_SEAL_SHRINK) == 0,
          "no memory for the input");
}

std::string scratch_path(std::string_view name) {
  static const ScratchFolder kFolder;
  return fmt::format("{}/{}", kFolder.path, name);
}

}  // namespace framelens::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const auto kTarget = framelens::fuzz::chosen_target();
  kTarget({reinterpret_cast<const char*>(data), size});
  return 0;
}

#ifdef FRAMELENS_LIBFUZZER
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  namespace fuzz = framelens::fuzz;
  static const bool kIsCapture = fuzz::chosen_target() == fuzz::capture_target;
  if (!kIsCapture || seed % 32 == 0) return LLVMFuzzerMutate(data, size, most);
  const auto mutate = [](std::string& bytes) {
    const size_t before = bytes.size();
    bytes.resize(before + 32);
    bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(bytes.data()), before, bytes.size()));
  };
  return fuzz::mutate_capture({reinterpret_cast<char*>(data), size}, seed, mutate)
      .copy(reinterpret_cast<char*>(data), most);
}
#endif
