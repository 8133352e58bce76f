// From the ids that the hooks report to the functions of the capture, which are written when they
// are first called.
#pragma once

#include <map>
#include <mutex>
#include <unordered_map>

#include "capture/batch.h"
#include "record/hooks/hooked_module.h"

namespace framelens::record {

class FunctionCatalog {
 public:
  struct Known {
    uint32_t function = 0;  // In the capture. 0 until write() is called.
    bool is_valid = false;
    bool is_root = false;
    bool is_hidden = false;
    bool switches_stacks = false;
  };
  struct Called {
    uint32_t function;
    uint64_t address;
  };

  explicit FunctionCatalog(capture::Batch& batch);

  // The only member that another thread may call.
  void add(std::shared_ptr<const HookedModule> module);

  // Valid until the next call. An id that was never given out is not `is_valid`.
  const Known& find(uint32_t id) {
    return id < known_.size() && known_[id].is_valid ? known_[id] : learn(id);
  }
  // For a valid id that is not hidden. Returns Known::function.
  uint32_t write(uint32_t id);

  // By module, each function that was written. Clones share a `function`.
  const std::map<const HookedModule*, std::vector<Called>>& called() const { return called_; }

 private:
  struct Namesake {
    uint32_t function;
    bool has_original;
  };

  const HookedModule* module_of(uint32_t id);
  const Known& learn(uint32_t id);

  capture::Batch& batch_;
  std::vector<Known> known_;
  std::unordered_map<std::string, Namesake> by_symbol_;
  std::map<const HookedModule*, std::vector<Called>> called_;
  uint32_t written_ = 0;

  std::mutex mutex_;
  std::vector<std::shared_ptr<const HookedModule>> modules_;  // In order of their ids.
};

}  // namespace framelens::record
