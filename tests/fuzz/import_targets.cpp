// Other tools' files, through the importers and the view that they recommend.

#include "convert/import.h"
#include "targets.h"

namespace framelens::fuzz {
namespace {

void import_and_show(std::string_view bytes, const std::string& format) {
  const MemoryFile file(bytes);
  const std::string output = scratch_path("imported.flens");
  const auto imported =
      convert::import_file({.input = file.path(), .output = output, .format = format});
  if (!imported) {
    return require(imported.error().message.find(file.path()) != std::string::npos,
                   "an error does not name the file: " + imported.error().message);
  }
  require_valid_capture(output);
  const auto loaded = model::load(output, model::Spans::kEverything);
  if (const auto query = analysis::Query::resolve(*loaded, {}))
    render_views(*query, std::string(imported->view));
}

}  // namespace

void etl_target(std::string_view bytes) { import_and_show(bytes, "etl"); }

void text_import_target(std::string_view bytes) { import_and_show(bytes, ""); }

}  // namespace framelens::fuzz
