// Remembers how to step from a code address to its caller.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "binary/call_frame_row.h"
#include "binary/call_frame_table.h"
#include "binary/elf_image.h"

namespace framelens::binary {

// A row of call frame information boiled down to rip, rsp and rbp. Nearly all rows need no more:
// the CFA is rsp or rbp plus a constant, and the return address lies just below it.
struct StepRule {
  enum class Kind : uint8_t {
    kFromRsp,
    kFromRbp,
    kGeneral,  // Needs the whole row.
    kOutermost,
    kFiberStart,  // Outermost, and the address is one short of the function it stands for.
    kNoInfo,
  };

  Kind kind = Kind::kNoInfo;
  int16_t rbp_offset = 0;  // From the CFA; 0 if rbp is not saved.
  int32_t cfa_offset = 0;
};

// Keyed by image rather than by process, so processes share it and mappings never invalidate it.
// It starts afresh when it grows too large. For one thread.
class RuleCache {
 public:
  StepRule rule(const ElfImage& image, uint64_t address) {
    const Slot& slot = slot_for({address, image.serial()});
    return slot.key.image != 0 ? slot.rule : learn(image, address);
  }

  // Null if there is none. Valid until the next call of either function.
  const CallFrameRow* row(const ElfImage& image, uint64_t address);

 private:
  struct Key {
    uint64_t address = 0;
    uint32_t image = 0;

    bool operator==(const Key&) const = default;
  };
  struct Hash {
    size_t operator()(const Key& key) const {
      return (key.address + (uint64_t{key.image} << 24)) * 0x9e3779b97f4a7c15 >> 40;
    }
  };
  struct Slot {
    Key key;
    StepRule rule;
  };

  // The slot that holds `key`, or the empty one where it belongs.
  Slot& slot_for(const Key& key) {
    for (size_t index = Hash()(key);; ++index) {
      Slot& slot = slots_[index & mask_];
      if (slot.key == key || slot.key.image == 0) return slot;
    }
  }

  StepRule learn(const ElfImage& image, uint64_t address);
  std::optional<CallFrameRow> read_row(const ElfImage& image, uint64_t address);
  void make_room();

  std::vector<Slot> slots_{4096};
  size_t mask_ = slots_.size() - 1;
  size_t used_ = 0;
  // These two point into images that may be gone, but a serial is only asked for while it lives.
  std::unordered_map<Key, CallFrameRow, Hash> rows_;
  std::unordered_map<uint32_t, CallFrameTable> tables_;
};

}  // namespace framelens::binary
