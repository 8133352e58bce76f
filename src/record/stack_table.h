// Gives each distinct stack and code address an id, and writes the new ones to the capture.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "binary/unwinder.h"
#include "capture/batch.h"
#include "capture/rows.h"

namespace framelens::record {

class StackTable {
 public:
  explicit StackTable(capture::Batch& batch) : batch_(batch) {}

  // `frames` has the leaf first. Stacks with the same `hint`, a small number such as the core,
  // tend to share their outer frames, which then need no look-up.
  uint32_t id_of(std::span<const binary::CodeAddress> frames, size_t hint);

  // The locations that are new since the last call.
  std::vector<capture::LocationRow> take_new_locations() {
    return std::exchange(new_locations_, {});
  }

 private:
  struct Key {
    uint64_t high;
    uint64_t low;
    bool operator==(const Key&) const = default;
  };
  struct Hash {
    size_t operator()(const Key& key) const noexcept {
      return key.high * 0x9E3779B97F4A7C15 + key.low;
    }
  };
  struct Step {
    binary::CodeAddress frame;
    uint32_t stack;
  };

  uint32_t location_of(binary::CodeAddress frame);
  uint32_t child_of(uint32_t caller, binary::CodeAddress frame);

  capture::Batch& batch_;
  std::unordered_map<Key, uint32_t, Hash> locations_;
  std::unordered_map<Key, uint32_t, Hash> stacks_;
  uint32_t stack_count_ = 0;
  std::vector<std::vector<Step>> latest_;  // By hint, outermost first.
  std::vector<capture::LocationRow> new_locations_;
};

}  // namespace framelens::record
