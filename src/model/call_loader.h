// Builds a capture's hooked functions and calls.
#pragma once

#include <unordered_map>

#include "capture/reader.h"
#include "model/calls.h"
#include "model/strings.h"

namespace framelens::model {

class CallLoader {
 public:
  CallLoader(Calls& calls, Strings& strings, bool keeps_periods)
      : calls_(calls), strings_(strings), keeps_periods_(keeps_periods) {}

  void add(const capture::HookModuleRow& row);
  void add(const capture::HookFunctionRow& row);
  void add(const capture::UnhookedRow& row);
  void add(const capture::CallTrackRow& row, uint32_t thread);
  void add(const capture::CallTotalRow& row);
  void add(const capture::InlineFunctionRow& row);
  void add(const capture::InlineSiteRow& row);
  void add(const capture::InlineCoverageRow& row);

  // For every chunk, besides its rows. Returns false if it is malformed.
  bool keep_columns(const capture::Chunk& chunk);

 private:
  Calls& calls_;
  Strings& strings_;
  bool keeps_periods_;
  IdMap module_ids_;
  IdMap inlined_ids_;
  std::unordered_map<uint64_t, size_t> sums_;
};

}  // namespace framelens::model
