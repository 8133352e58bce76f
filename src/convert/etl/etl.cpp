// Windows' event trace log.
#include "convert/etl/kernel.h"
#include "convert/etl/providers.h"

namespace framelens::convert {
namespace {

void describe_etl_gaps(const etl::LogFile& file, const std::string& damage, int64_t unknown,
                       Builder& builder) {
  using capture::source::kEvents;
  if (!damage.empty()) builder.warn(kEvents, damage + ", so records are missing");
  if (file.events_lost() + file.buffers_lost() > 0) {
    builder.warn(kEvents,
                 fmt::format("Windows lost {} and {}: record with more or larger buffers",
                             count_of(static_cast<int64_t>(file.events_lost()), "event"),
                             count_of(static_cast<int64_t>(file.buffers_lost()), "buffer")));
  }
  if (unknown > 0) {
    builder.remark(kEvents, fmt::format("did not understand {} of classic providers, WPP, or "
                                        "other parts of the kernel",
                                        count_of(unknown, "record")));
  }
}

Result<Conversion> read_etl(const Input& input, capture::Batch& batch) {
  using enum etl::Record::Kind;
  merge::Notes notes;
  auto manifests = merge::Manifests::read(input.options().manifests, notes);
  if (!manifests) return manifests.error();
  const auto file = etl::LogFile::open(input);
  if (!file) return file.error();

  Builder builder(batch);
  builder.reach(0);
  builder.add(capture::InfoRow{capture::info::kCores, std::to_string(file->cores())});
  etl::Kernel kernel(*file, builder);
  etl::Providers providers;
  int64_t unknown = 0;
  const auto damage = file->for_each_record([&](const etl::Record& record) {
    if (record.kind == kEvent) return providers.survey(record);
    if (record.kind == kOther || !kernel.take(record)) ++unknown;
  });
  if (!damage) return damage.error();
  kernel.write();
  providers.write_definitions(*manifests, builder);
  const auto again = file->for_each_record([&](const etl::Record& record) {
    if (record.kind == kEvent) providers.write(record, builder);
  });
  if (!again) return again.error();
  describe_etl_gaps(*file, *damage, unknown, builder);

  auto conversion = builder.finish(input);
  if (!conversion) return conversion;
  manifests->describe_problems(notes);
  std::ranges::move(notes, std::back_inserter(conversion->imported.notes));
  return conversion;
}

}  // namespace

Importer etl_importer() { return {{"etl", "Windows' ETL"}, etl::is_etl, read_etl}; }

}  // namespace framelens::convert
