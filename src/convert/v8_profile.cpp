#include "convert/v8_profile.h"

namespace framelens::convert {

void V8Profile::start(ThreadId thread, const TraceJson& data) {
  thread_ = thread;
  start_ns_ = nanoseconds_in(member_of(data, "startTime")).value_or(0);
}

// A node comes after its parent, and either may name the other.
void V8Profile::add_node(const TraceJson& node, Builder& builder) {
  const std::string id = text_in(member_of(node, "id"));
  for (const TraceJson& child : member_of(node, "children")) parents_[text_in(child)] = id;
  const TraceJson& frame = member_of(node, "callFrame");
  CodeName name{.function = text_in(member_of(frame, "functionName")),
                .file = text_in(member_of(frame, "url"))};
  if (name.function == "(root)") return;
  if (name.function.empty()) name.function = "(anonymous)";
  // V8 counts lines from 0.
  if (const auto line = parse_number<uint32_t>(text_in(member_of(frame, "lineNumber"))))
    name.line = *line + 1;
  const std::string parent =
      node.contains("parent") ? text_in(member_of(node, "parent")) : parents_[id];
  const uint32_t caller = nodes_[parent].stack;
  const uint32_t module = builder.module(name.file.empty() ? "[v8]" : name.file);
  nodes_[id] = {builder.stack(caller, builder.location(module, 0, {name})),
                name.function == "(idle)"};
}

void V8Profile::add_chunk(const TraceJson& data, Builder& builder) {
  const TraceJson& profile = member_of(data, "cpuProfile");
  for (const TraceJson& node : member_of(profile, "nodes")) add_node(node, builder);
  for (const TraceJson& id : member_of(profile, "samples")) samples_.push_back(nodes_[text_in(id)]);
  for (const TraceJson& delta : member_of(data, "timeDeltas"))
    deltas_ns_.push_back(nanoseconds_in(delta).value_or(0));
}

int64_t V8Profile::write(int64_t shift_ns, Builder& builder) {
  int64_t time_ns = start_ns_ + shift_ns;
  for (size_t i = 0; i < std::min(samples_.size(), deltas_ns_.size()); ++i) {
    time_ns = std::clamp<int64_t>(time_ns + deltas_ns_[i], 0, capture::kMaxTimeNs);
    if (!samples_[i].is_idle)
      builder.add_sample({time_ns, thread_.pid, thread_.tid, 0, samples_[i].stack});
  }
  std::ranges::sort(deltas_ns_);
  return deltas_ns_.empty() ? 0 : deltas_ns_[deltas_ns_.size() / 2];
}

}  // namespace framelens::convert
