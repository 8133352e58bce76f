// rocprofv3's pc_sampling_host_trap.csv and pc_sampling_stochastic.csv. They name neither a PC nor
// a kernel, so instructions are told apart by their text and source line.
#include <array>

#include "capture/format.h"
#include "convert/csv_table.h"
#include "convert/wave_samples.h"

namespace framelens::convert {
namespace {

constexpr std::string_view kTimeHeading = "sample_timestamp";
constexpr std::array<std::string_view, 2> kSampleHeadings{kTimeHeading, "instruction"};

class SampleTable {
 public:
  explicit SampleTable(const Input& input) : input_(input) {}

  Result<WaveSamples> read() {
    const auto cut =
        read_csv_table(input_, kSampleHeadings, [this](const CsvRow& row) { return add(row); });
    if (!cut) return cut.error();
    if (!cut->empty()) samples_.warnings.push_back(*cut);
    if (samples_.hits.empty())
      return input_.error("it has no samples: lower --pc-sampling-interval");
    samples_.shaders.push_back(std::move(shader_));
    samples_.remarks.emplace_back(
        "the CSV has no addresses, so equal instructions of one source line count as one: import "
        "the output of --output-format json to tell them and their kernels apart");
    if (!has_stalls_) samples_.remarks.emplace_back(kSkidRemark);
    return std::move(samples_);
  }

 private:
  Status add(const CsvRow& row) {
    const auto field = [&](std::string_view heading) { return std::string(row.text(heading)); };
    has_stalls_ = row.has("stall_reason");
    const auto time_ns = parse_number<int64_t>(field(kTimeHeading));
    if (!time_ns || *time_ns < 0 || *time_ns > capture::kMaxTimeNs) {
      return row.error(
          fmt::format("Sample_Timestamp '{}' is not a whole number of nanoseconds: import the file "
                      "as rocprofv3 wrote it, since spreadsheets round these",
                      shorten(printable(field(kTimeHeading)), 40)));
    }
    const std::string text = field("instruction");
    const std::string source = field("instruction_comment");
    const auto [place, is_new] = offsets_.try_emplace({text, source}, offsets_.size());
    if (is_new) {
      shader_.listing.lines.push_back({.offset = place->second, .text = text});
      shader_.sources[place->second] = source;
    }
    const bool is_stalled = field("wave_issued_instruction") == "0";
    samples_.hits.push_back({.time_ns = *time_ns,
                             .offset = place->second,
                             .stall = is_stalled ? short_stall_reason(field("stall_reason")) : ""});
    return {};
  }

  const Input& input_;
  bool has_stalls_ = false;
  std::map<std::pair<std::string, std::string>, uint64_t> offsets_;
  SampledShader shader_{
      .code = capture::WaveCode::kUnplaced, .stage = "compute", .name = "[all kernels]"};
  WaveSamples samples_;
};

}  // namespace

Importer rocprof_csv_importer() {
  return {{"rocprofv3-csv", "rocprofv3's PC samples, as CSV"},
          [](const Input& input) { return has_headings(input, kSampleHeadings); },
          [](const Input& input, capture::Batch& batch) -> Result<Conversion> {
            auto samples = SampleTable(input).read();
            if (!samples) return samples.error();
            return write_wave_samples(input, std::move(*samples), batch);
          }};
}

}  // namespace framelens::convert
