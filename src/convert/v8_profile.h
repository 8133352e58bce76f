// The samples of JavaScript that a Chrome trace carries in pieces.
#pragma once

#include "convert/builder.h"
#include "convert/chrome_events.h"

namespace framelens::convert {

class V8Profile {
 public:
  // Each takes the `data` of an event: of the one "Profile", and of every "ProfileChunk".
  void start(ThreadId thread, const TraceJson& data);
  void add_chunk(const TraceJson& data, Builder& builder);

  // Samples of an idle thread are left out. Returns the median time between samples, or 0.
  int64_t write(int64_t shift_ns, Builder& builder);

 private:
  struct Node {
    uint32_t stack = 0;
    bool is_idle = false;
  };

  void add_node(const TraceJson& node, Builder& builder);

  ThreadId thread_;
  int64_t start_ns_ = 0;
  std::unordered_map<std::string, Node> nodes_;
  std::unordered_map<std::string, std::string> parents_;
  std::vector<Node> samples_;
  std::vector<int64_t> deltas_ns_;
};

}  // namespace framelens::convert
