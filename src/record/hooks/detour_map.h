// Where each process has its stubs and trampolines, so that its samples unwind through them.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "base/file.h"
#include "binary/unwinder.h"
#include "patch/trampolines.h"
#include "wire/hooks.h"

namespace framelens::record {

// Any thread may call anything. An image is a process from one exec on, and its forks.
class DetourMap {
 public:
  struct Trampolines {
    uint64_t address;
    uint64_t bytes;
    std::vector<patch::Origin> origins;
  };

  void add_image(uint32_t image, uint64_t stubs_address, std::shared_ptr<const Mapping> table);
  void add_trampolines(uint32_t image, Trampolines trampolines);
  void add_process(uint32_t image, uint32_t pid);
  void remove_image(uint32_t image);

  // May be null.
  std::shared_ptr<const binary::Detours> of(uint32_t pid) const;

 private:
  struct Image;

  mutable std::mutex mutex_;
  // An image is replaced and never changed, since the unwinder holds it without the lock.
  std::map<uint32_t, std::shared_ptr<const Image>> images_;
  std::multimap<uint32_t, uint32_t> images_by_pid_;
};

}  // namespace framelens::record
