#include "record/hooks/detour_map.h"

#include <algorithm>

namespace framelens::record {

using namespace wire::hooks;

struct DetourMap::Image final : binary::Detours {
  std::optional<Origin> origin_of(uint64_t address) const override {
    if (const uint64_t offset = address - stubs_address; offset < uint64_t{kStubs} * kStubBytes) {
      const auto& stubs = *reinterpret_cast<const StubTable*>(table->data());
      const bool slot_is_popped =
          offset % kStubBytes == kStubCallOffset || offset % kStubBytes == kStubReturnOffset;
      return Origin{stubs.return_addresses[offset / kStubBytes], slot_is_popped ? 0U : 8U, true};
    }
    for (const auto& each : trampolines) {
      const uint64_t offset = address - each->address;
      if (offset >= each->bytes) continue;
      const auto after =
          std::ranges::upper_bound(each->origins, offset, {}, &patch::Origin::offset);
      if (after != each->origins.begin()) return Origin{after[-1].address, after[-1].pushed, false};
    }
    return earlier ? earlier->origin_of(address) : std::nullopt;
  }

  uint64_t stubs_address = 0;
  std::shared_ptr<const Mapping> table;
  std::vector<std::shared_ptr<const Trampolines>> trampolines;
  std::shared_ptr<const Image> earlier;
};

void DetourMap::add_image(uint32_t image, uint64_t stubs_address,
                          std::shared_ptr<const Mapping> table) {
  auto added = std::make_shared<Image>();
  added->stubs_address = stubs_address;
  added->table = std::move(table);
  const std::lock_guard lock(mutex_);
  images_[image] = std::move(added);
}

void DetourMap::add_trampolines(uint32_t image, Trampolines trampolines) {
  const std::lock_guard lock(mutex_);
  const auto known = images_.find(image);
  if (known == images_.end()) return;
  auto changed = std::make_shared<Image>(*known->second);
  // Those of a library that was unloaded.
  std::erase_if(changed->trampolines, [&](const auto& each) {
    return each->address < trampolines.address + trampolines.bytes &&
           trampolines.address < each->address + each->bytes;
  });
  changed->trampolines.push_back(std::make_shared<Trampolines>(std::move(trampolines)));
  known->second = std::move(changed);
}

void DetourMap::add_process(uint32_t image, uint32_t pid) {
  const std::lock_guard lock(mutex_);
  if (images_.contains(image)) images_by_pid_.emplace(pid, image);
}

void DetourMap::remove_image(uint32_t image) {
  const std::lock_guard lock(mutex_);
  images_.erase(image);
  std::erase_if(images_by_pid_, [&](const auto& entry) { return entry.second == image; });
}

std::shared_ptr<const binary::Detours> DetourMap::of(uint32_t pid) const {
  const std::lock_guard lock(mutex_);
  auto [entry, end] = images_by_pid_.equal_range(pid);
  // A fork that we have yet to hear from is likeliest to be of the newest image.
  if (entry == end) return images_.empty() ? nullptr : images_.rbegin()->second;
  // Samples arrive late, and so may be from before an exec.
  std::shared_ptr<const Image> latest = images_.at(entry->second);
  while (++entry != end) {
    auto next = std::make_shared<Image>(*images_.at(entry->second));
    next->earlier = std::move(latest);
    latest = std::move(next);
  }
  return latest;
}

}  // namespace framelens::record
