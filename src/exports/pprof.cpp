// pprof's Profile message, in gzip. The numbers are those of profile.proto.
#include <libdeflate.h>
#include <protozero/pbf_writer.hpp>

#include "base/text.h"
#include "exports/stack_tree.h"
#include "exports/writers.h"

namespace framelens::exports {
namespace {

class ProfileMessage {
 public:
  std::string build(const StackTree& tree, int64_t duration_ns) {
    text_index("");
    const bool is_sampled = tree.kind == Stacks::kSamples;
    add_sample_type(is_sampled ? "samples" : "calls", "count");
    if (tree.has_times) add_sample_type(is_sampled ? "cpu" : "time", "nanoseconds");
    std::vector<uint64_t> locations;
    locations.reserve(tree.nodes.size());
    for (const StackNode& node : tree.nodes)
      locations.push_back(locations.empty() || node.frame.is_thread ? 0 : location_of(node.frame));
    for (uint32_t index = 1; index < tree.nodes.size(); ++index) add_sample(tree, index, locations);
    profile_.add_int64(kDurationNanos, duration_ns);
    return std::move(bytes_);
  }

 private:
  enum Field : uint8_t {
    kSampleType = 1,
    kSample = 2,
    kLocation = 4,
    kFunction = 5,
    kStringTable = 6,
    kDurationNanos = 10
  };

  // No nested message may be open.
  int64_t text_index(std::string_view text) {
    const auto [entry, is_new] = texts_.try_emplace(text, texts_.size());
    if (is_new) profile_.add_string(kStringTable, valid_utf8(text));
    return entry->second;
  }

  // Most of the messages are numbers, in fields from 1 on.
  static void add_numbers(protozero::pbf_writer& parent, uint32_t field,
                          std::initializer_list<int64_t> numbers) {
    protozero::pbf_writer message(parent, field);
    for (uint32_t next = 0; const int64_t number : numbers) message.add_int64(++next, number);
  }

  void add_sample_type(std::string_view type, std::string_view unit) {
    add_numbers(profile_, kSampleType, {text_index(type), text_index(unit)});
  }

  uint64_t location_of(const StackFrame& frame) {
    const auto [location, is_new] = locations_.try_emplace(frame, locations_.size() + 1);
    if (!is_new) return location->second;
    const auto [function, is_new_function] =
        functions_.try_emplace({frame.name, frame.file}, functions_.size() + 1);
    // Without a system name, pprof leaves the name as it is.
    if (is_new_function)
      add_numbers(profile_, kFunction,
                  {function->second, text_index(frame.name), 0, text_index(frame.file)});
    constexpr uint32_t kLine = 4;
    protozero::pbf_writer message(profile_, kLocation);
    message.add_uint64(1, location->second);
    add_numbers(message, kLine, {function->second, frame.line});
    return location->second;
  }

  void add_sample(const StackTree& tree, uint32_t index, std::span<const uint64_t> locations) {
    const std::array values{tree.nodes[index].count, tree.nodes[index].self_ns};
    if (values[0] == 0 && values[1] == 0) return;
    std::vector<uint64_t> path;
    for (; locations[index] != 0; index = tree.nodes[index].parent)
      path.push_back(locations[index]);
    const std::array label{text_index("thread"), text_index(tree.nodes[index].frame.name)};
    protozero::pbf_writer sample(profile_, kSample);
    sample.add_packed_uint64(1, path.begin(), path.end());
    sample.add_packed_int64(2, values.begin(), values.begin() + (tree.has_times ? 2 : 1));
    if (index != 0) add_numbers(sample, 3, {label[0], label[1]});
  }

  std::string bytes_;
  protozero::pbf_writer profile_{bytes_};
  std::unordered_map<std::string_view, int64_t> texts_;
  std::map<StackFrame, uint64_t> locations_;
  std::map<std::pair<std::string_view, std::string_view>, int64_t> functions_;
};

}  // namespace

Result<std::string> write_pprof(const Job& job, Output& output) {
  const auto tree = stack_tree(job, true);
  if (!tree) return tree.error();
  const model::TimeRange time = job.query.selection.time.clipped_to(job.query.capture.time);
  const std::string message = ProfileMessage().build(*tree, time.duration_ns());
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(6), libdeflate_free_compressor);
  if (!compressor) return fail("there is no memory left to compress the profile");
  std::string packed(libdeflate_gzip_compress_bound(compressor.get(), message.size()), '\0');
  packed.resize(libdeflate_gzip_compress(compressor.get(), message.data(), message.size(),
                                         packed.data(), packed.size()));
  output.add(packed);
  return tree->describe();
}

}  // namespace framelens::exports
