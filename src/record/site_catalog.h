// The sites of a capture: gives each distinct one an id, and keeps the sum of its finished zones.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "capture/batch.h"
#include "capture/rows.h"

namespace framelens::record {

class SiteCatalog {
 public:
  struct Total {
    uint64_t count = 0;
    uint64_t self_ns = 0;
  };

  explicit SiteCatalog(capture::Batch& batch) : batch_(batch) {}

  // The id in `site` is ignored.
  uint32_t id_of(capture::SiteRow site);

  // By site id. Moved by id_of().
  Total* totals() { return totals_.data(); }
  void write_totals();

 private:
  capture::Batch& batch_;
  std::unordered_map<std::string, uint32_t> ids_;
  std::string key_;
  std::vector<Total> totals_{1};
};

}  // namespace framelens::record
