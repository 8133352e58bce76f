#include "binary/address_space.h"

#include <algorithm>
#include <tuple>

namespace framelens::binary {
namespace {

constexpr uint64_t kPageSize = 4096;

// The virtual address of the file offset at which a mapping starts. lld and mold pack segments
// so that one page of the file belongs to several, each at another address; the mapping is
// executable, so it is the executable one that counts.
uint64_t address_of_mapping(const ElfImage& image, uint64_t offset, uint64_t size) {
  uint64_t address = offset;
  std::tuple<bool, bool, uint64_t> best;
  for (const Segment& segment : image.segments()) {
    const uint64_t first = std::max(offset, segment.file_offset);
    const uint64_t last = std::min(offset + size, segment.file_offset + segment.file_size);
    if (first >= last) continue;
    const bool starts_here = (segment.file_offset & -kPageSize) == offset;
    const std::tuple fit(segment.executable, starts_here, last - first);
    if (fit <= best) continue;
    best = fit;
    address = segment.address - segment.file_offset + offset;
  }
  return address;
}

}  // namespace

void AddressSpace::map(uint64_t start, uint64_t end, uint64_t file_offset,
                       std::shared_ptr<const ElfImage> image, uint32_t module) {
  if (start >= end) return;
  const uint64_t bias =
      start - (image ? address_of_mapping(*image, file_offset, end - start) : file_offset);
  const auto first = std::partition_point(regions_.begin(), regions_.end(),
                                          [&](const Region& r) { return r.end <= start; });
  const auto last =
      std::partition_point(first, regions_.end(), [&](const Region& r) { return r.start < end; });
  std::vector<Region> pieces;
  if (first != last && first->start < start) pieces.emplace_back(*first).end = start;
  pieces.push_back({start, end, bias, std::move(image), module});
  if (first != last && last[-1].end > end) pieces.emplace_back(last[-1]).start = end;
  regions_.insert(regions_.erase(first, last), pieces.begin(), pieces.end());
}

const AddressSpace::Region* AddressSpace::find(uint64_t address) const {
  const auto region = std::partition_point(regions_.begin(), regions_.end(),
                                           [&](const Region& r) { return r.end <= address; });
  return region != regions_.end() && region->start <= address ? &*region : nullptr;
}

}  // namespace framelens::binary
