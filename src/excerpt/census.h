// Which processes and threads there are at a moment, by the rows before it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "capture/batch.h"
#include "capture/rows.h"

namespace framelens::excerpt {

// Whether a table's rows still matter after their time.
constexpr bool is_for_census(capture::ChunkType type) {
  using enum capture::ChunkType;
  return type == kProcess || type == kThread || type == kMapping;
}

// Rows may come in any order of time.
class Census {
 public:
  void add(const capture::ProcessRow& row);
  void add(const capture::ThreadRow& row);
  void add(const capture::MappingRow& row);
  void add(const capture::SwitchRow& row);

  bool has_ended(uint32_t pid, uint32_t tid) const;

  // Each describes those that live as if they had been found at `time_ns`. The second returns how
  // many rows it wrote.
  void write_names(int64_t time_ns, capture::Batch& batch) const;
  uint64_t write_states(int64_t time_ns, capture::Batch& batch) const;

 private:
  template <typename T>
  struct Latest {
    void set(int64_t at_ns, T newer) {
      if (at_ns < time_ns) return;
      time_ns = at_ns;
      value = std::move(newer);
    }
    int64_t time_ns = -1;
    T value{};
  };
  struct Process {
    Latest<bool> ended;
    Latest<std::string> name;
    uint32_t parent = 0;
    std::map<uint64_t, Latest<capture::MappingRow>> mappings;  // By address.
  };
  struct Thread {
    Latest<bool> ended;
    Latest<std::string> kernel_name;
    Latest<std::string> game_name;
    Latest<capture::SwitchRow> state;
  };

  std::map<uint32_t, Process> processes_;
  std::map<std::pair<uint32_t, uint32_t>, Thread> threads_;
};

}  // namespace framelens::excerpt
