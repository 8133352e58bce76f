// Writes what an importer has found as a capture's rows, and gives out the ids that they need.
#pragma once

#include <map>
#include <span>
#include <unordered_map>

#include "capture/rows.h"
#include "convert/importer.h"
#include "model/spans.h"

namespace framelens::convert {

struct ThreadId {
  auto operator<=>(const ThreadId&) const = default;

  uint32_t pid = 0;
  uint32_t tid = 0;
};

struct CodeName {
  auto operator<=>(const CodeName&) const = default;

  std::string function;
  std::string parameters;
  std::string file;
  uint32_t line = 0;
};

// Every time must lie from 0 to capture::kMaxTimeNs.
class Builder {
 public:
  explicit Builder(capture::Batch& batch) : batch_(batch) {}

  template <typename Row>
  void add(const Row& row) {
    if constexpr (requires { row.time_ns; }) reach(row.time_ns);
    ++counts_[Row::kTable.type];
    batch_.add(row);
    batch_.flush_if_large();
  }
  // Makes the capture last to this time, or start by then.
  void reach(int64_t time_ns);

  // The last name that is not empty stands.
  void name_process(uint32_t pid, std::string_view name);
  // The thread counts as alive from the earliest time that is given, or else from the start.
  void name_thread(ThreadId thread, std::string_view name, int64_t alive_ns = 0);

  // Zones may come in any order, and overlap. One nests only within its own family. Without an end
  // it is unfinished.
  void add_zone(ThreadId thread, std::string_view name, int64_t start_ns,
                std::optional<int64_t> end_ns, uint64_t family = 0);

  uint32_t module(std::string_view path);
  // The innermost name comes first, and all but the last are inlined. There may be none.
  uint32_t location(uint32_t module, uint64_t address, std::vector<CodeName> names = {});
  uint32_t stack(uint32_t caller, uint32_t location);
  void add_sample(const capture::SampleRow& sample) { samples_.push_back(sample); }

  // Both are said now and kept in the capture. A warning shows beside that source's numbers.
  void warn(std::string_view source, const std::string& text);
  void remark(std::string_view source, const std::string& text);

  // Fails if there was nothing to import. `what` replaces the counts of rows, if it is given.
  Result<Conversion> finish(const Input& input, const std::string& what = {});

 private:
  struct Zone {
    model::Span span;
    uint64_t family;
  };

  void write_zones(ThreadId thread, std::vector<Zone>& zones);
  std::string describe();

  capture::Batch& batch_;
  model::TimeRange time_{INT64_MAX, 0};
  std::map<capture::ChunkType, int64_t> counts_;
  std::map<uint32_t, std::string> process_names_;
  std::map<ThreadId, std::pair<std::string, int64_t>> thread_names_;  // With `alive_ns`.
  std::map<ThreadId, std::vector<Zone>> zones_;
  std::vector<capture::SiteTotalRow> site_totals_;
  uint32_t tracks_ = 0;
  std::vector<capture::SampleRow> samples_;
  std::map<std::string, uint32_t, std::less<>> sites_;
  std::map<std::string, uint32_t, std::less<>> modules_;
  std::map<std::string, uint32_t, std::less<>> files_;
  std::map<std::tuple<uint32_t, std::string, std::string>, uint32_t> functions_;
  std::map<std::tuple<uint32_t, uint64_t, std::vector<CodeName>>, uint32_t> locations_;
  std::unordered_map<uint64_t, uint32_t> stacks_;
  std::map<std::string_view, capture::SourceState> states_;
  std::vector<std::string> notes_;
};

}  // namespace framelens::convert
