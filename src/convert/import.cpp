#include "convert/import.h"

#include <algorithm>

#include "capture/rows.h"
#include "capture/writer.h"
#include "convert/archive.h"
#include "convert/importer.h"
#include "merge/replacement.h"

namespace framelens::convert {
namespace {

// The first that recognises a file reads it. Binary formats belong in front.
std::vector<Importer> all_importers() {
  return {etl_importer(),         rocprof_json_importer(), chrome_json_importer(),
          rocprof_csv_importer(), presentmon_importer(),   mangohud_importer(),
          umr_profile_importer(), umr_waves_importer(),    perf_script_importer()};
}

Result<Importer> importer_for(const Input& input) {
  if (input.bytes().empty()) return input.error("it is empty");
  if (input.bytes().starts_with(capture::kFileMagic)) {
    return input.error("it is a capture already: open it with 'framelens report'");
  }
  if (input.bytes().starts_with("PERFILE2")) {
    return input.error("it is perf's own file: import the output of 'perf script -F +pid'");
  }
  if (input.bytes().starts_with("0.1% Min FPS"))
    return input.error("it is MangoHud's summary: import the log beside it, without '_summary'");
  const std::string& chosen = input.options().format;
  std::vector<std::string> known;
  for (const Importer& importer : all_importers()) {
    if (chosen.empty() ? importer.recognises(input) : chosen == importer.format.name)
      return importer;
    known.emplace_back(importer.format.description);
  }
  return input.error("it is in none of the formats that can be imported: " + join(known, "; "));
}

// Finds the largest file that can be imported.
class ArchiveSearch {
 public:
  Result<Input> run(const Input& archive, std::vector<std::string>& notes) {
    budget_ = most_unpacked_bytes(archive.bytes().size());
    if (const Status status = search(archive, 1); !status) return status.error();
    if (!best_ && is_spreadsheet_)
      return archive.error("it is a spreadsheet: save it as CSV, and import that");
    if (!best_ && members_ == 1) return refusal_;
    if (!best_) return archive.error("none of the files in it can be imported");
    if (candidates_ > 1) {
      notes.push_back(fmt::format("of {} that could be imported, {} is the largest, and was taken",
                                  count_of(candidates_, "file"), best_->name()));
    }
    return std::move(*best_);
  }

 private:
  static constexpr int kMostLevels = 2;

  Status search(const Input& archive, int level) {
    return unpack(archive, budget_, [&](Member member) -> Status {
      is_spreadsheet_ |= member.name == "xl/workbook.xml" || member.name == "content.xml";
      Input input(archive.options(),
                  member.name.empty()
                      ? archive.name()
                      : fmt::format("{}({})", archive.name(), printable(member.name)),
                  std::move(member.bytes));
      if (level < kMostLevels && is_archive(input.bytes())) return search(input, level + 1);
      ++members_;
      if (const auto importer = importer_for(input); !importer) {
        refusal_ = importer.error();
        return {};
      }
      ++candidates_;
      if (!best_ || input.bytes().size() > best_->bytes().size()) best_.emplace(std::move(input));
      return {};
    });
  }

  uint64_t budget_ = 0;
  int64_t members_ = 0;
  int64_t candidates_ = 0;
  bool is_spreadsheet_ = false;
  Error refusal_;
  std::optional<Input> best_;
};

Result<Input> open_input(const ImportOptions& options, std::vector<std::string>& notes) {
  auto bytes = read_file(options.input, kMostInputBytes);
  if (!bytes) return bytes.error();
  Input input(options, printable(options.input), std::move(*bytes));
  if (is_archive(input.bytes())) return ArchiveSearch().run(input, notes);
  return input;
}

}  // namespace

std::vector<FormatName> import_formats() {
  std::vector<FormatName> names;
  for (const Importer& importer : all_importers()) names.push_back(importer.format);
  return names;
}

Result<Imported> import_file(const ImportOptions& options) {
  std::vector<std::string> notes;
  const auto input = open_input(options, notes);
  if (!input) return input.error();
  const auto importer = importer_for(*input);
  if (!importer) return importer.error();
  if (!options.manifests.empty() && importer->format.name != etl_importer().format.name)
    return input->error("it is no ETL file, so --manifest does not go with it");
  if (!options.chip.empty() && !importer->format.name.starts_with("umr") &&
      !importer->format.name.starts_with("rocprof"))
    return input->error("it holds no wave samples, so --chip does not go with it");
  auto output = merge::Replacement::begin(options.output);
  if (!output) return output.error();

  capture::Writer writer(output->duplicate());
  capture::Batch batch(writer);
  auto conversion = importer->read(*input, batch);
  if (!conversion) return conversion.error();
  namespace info = capture::info;
  batch.add(capture::InfoRow{info::kStartNs, std::to_string(conversion->start_ns)});
  batch.add(capture::InfoRow{info::kCommand, file_name_of(options.input)});
  batch.add(capture::InfoRow{info::kOutcome,
                             fmt::format("{}{}", info::kImportedAs, importer->format.name)});
  batch.flush();
  batch.add(capture::EndRow{conversion->end_ns});
  batch.flush();
  if (const Status status = writer.finish(); !status) {
    return fail("cannot write {}: {}. Make room, or choose another place with -o.",
                printable(options.output), status.error().message);
  }
  if (const Status status = output->commit(); !status) return status.error();
  conversion->imported.notes.insert(conversion->imported.notes.begin(), notes.begin(), notes.end());
  return std::move(conversion->imported);
}

}  // namespace framelens::convert
