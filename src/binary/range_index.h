// Finds the address ranges that cover an address. Ranges may overlap.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace framelens::binary {

struct AddressRange {
  uint64_t start = 0;
  uint64_t end = 0;

  bool contains(uint64_t address) const { return address >= start && address < end; }
};

// Add everything, call finish(), then search.
template <typename T>
class RangeIndex {
 public:
  struct Entry {
    AddressRange range;
    T value;
    uint64_t reach;  // The highest end up to here, which tells a backward search when to stop.
  };

  void add(AddressRange range, const T& value) {
    if (range.start < range.end) entries_.push_back({range, value, 0});
  }

  void finish() {
    const auto by_start = [](const Entry& a, const Entry& b) {
      return a.range.start < b.range.start;
    };
    if (!std::is_sorted(entries_.begin(), entries_.end(), by_start)) {
      std::stable_sort(entries_.begin(), entries_.end(), by_start);
    }
    uint64_t reach = 0;
    for (Entry& entry : entries_) entry.reach = reach = std::max(reach, entry.range.end);
  }

  // Offers `accept` the entries that cover `address`, the latest start first, until it takes one.
  template <typename Accept>
  const Entry* find(uint64_t address, Accept accept) const {
    auto entry = std::partition_point(entries_.begin(), entries_.end(),
                                      [&](const Entry& e) { return e.range.start <= address; });
    while (entry != entries_.begin() && entry[-1].reach > address) {
      --entry;
      if (entry->range.end > address && accept(*entry)) return &*entry;
    }
    return nullptr;
  }

  const Entry* find(uint64_t address) const {
    return find(address, [](const Entry&) { return true; });
  }

  std::span<const Entry> entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

}  // namespace framelens::binary
