// Gives each distinct stack and code address an id, and writes the new ones to the capture.
#pragma once

#include <span>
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
  // Numbers pairs of a caller and a frame from 1 as they first appear. The thread wakes with cold
  // caches, so this is a flat table, with one miss for a look-up where std::unordered_map has
  // three.
  class Numbering {
   public:
    // Returns the pair's number, and whether it is new.
    std::pair<uint32_t, bool> number(uint32_t caller, binary::CodeAddress frame);

   private:
    struct Slot {
      binary::CodeAddress frame;
      uint32_t caller;
      uint32_t number;  // 0 in an empty slot.
    };
    Slot& slot_for(uint32_t caller, binary::CodeAddress frame);

    std::vector<Slot> slots_{4096};
    size_t used_ = 0;
    uint32_t count_ = 0;
  };

  struct Step {
    binary::CodeAddress frame;
    uint32_t stack;
  };

  uint32_t child_of(uint32_t caller, binary::CodeAddress frame);

  capture::Batch& batch_;
  Numbering locations_;  // With caller 0.
  Numbering stacks_;
  std::vector<std::vector<Step>> latest_;  // By hint, outermost first.
  std::vector<capture::LocationRow> new_locations_;
};

}  // namespace framelens::record
