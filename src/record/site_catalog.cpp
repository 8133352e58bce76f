#include "record/site_catalog.h"

namespace framelens::record {
namespace {

// A game may make up a new name for every zone. A site that is forgotten just gets a second id.
constexpr size_t kMostRemembered = 100'000;

}  // namespace

uint32_t SiteCatalog::id_of(capture::SiteRow site) {
  key_.clear();
  capture::put_varint(key_, site.line);
  for (const std::string_view text : {site.name, site.function, site.file}) {
    capture::put_varint(key_, text.size());
    key_ += text;
  }
  if (const auto known = ids_.find(key_); known != ids_.end()) return known->second;

  if (ids_.size() >= kMostRemembered) ids_.clear();
  site.id = static_cast<uint32_t>(totals_.size());
  totals_.emplace_back();
  ids_.emplace(key_, site.id);
  batch_.add(site);
  return site.id;
}

void SiteCatalog::write_totals() {
  for (uint32_t id = 1; id < totals_.size(); ++id) {
    if (totals_[id].count == 0) continue;
    batch_.add(capture::SiteTotalRow{id, totals_[id].count, totals_[id].self_ns});
    batch_.flush_if_large();
  }
}

}  // namespace framelens::record
