// Follows the state of every query in the order in which the GPU runs commands. Lavapipe forgives a
// missing reset and answers for a query that was never written, where hardware may hang.
#pragma once

#include <vulkan/vulkan_core.h>

#include <map>
#include <mutex>
#include <span>
#include <vector>

namespace fake {

struct Step {
  enum class Kind {
    kReset,
    kWrite,
    kRead,
    kPoll,  // A read that asks whether there is a result, and does not wait for one.
    kSuspendPass,
    kResumePass,
  };

  Kind kind;
  VkQueryPool pool{};
  uint32_t first = 0;
  uint32_t count = 0;
};

struct QueryKind {
  VkQueryType type;
  VkQueryPipelineStatisticFlags statistics;
};

struct ActiveQuery {
  VkQueryPool pool;
  uint32_t index;
  QueryKind kind;
  bool begun_in_pass;
};

// Any thread may use it.
class QueryLedger {
 public:
  void add(VkQueryPool pool, const VkQueryPoolCreateInfo& info);
  QueryKind kind_of(VkQueryPool pool);
  // Reports each step that is a misuse.
  void run(std::span<const Step> steps);

 private:
  enum class State { kNew, kReset, kWritten };
  struct Pool {
    QueryKind kind;
    std::vector<State> states;
  };

  void apply(const Step& step);

  std::mutex mutex_;
  std::map<VkQueryPool, Pool> pools_;
  bool suspended_ = false;
};

}  // namespace fake
