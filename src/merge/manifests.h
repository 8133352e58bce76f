// Gives schemas to the providers that were recorded without one.
#pragma once

#include "capture/event_rows.h"
#include "events/schema.h"
#include "merge/input.h"

namespace framelens::merge {

class Manifests {
 public:
  static Result<Manifests> read(const std::vector<std::string>& paths, Notes& notes);

  // Both take rows under their old ids. The text that the first puts in lasts as long as this.
  void complete(capture::ProviderRow& row);
  void check(const capture::EventTypeRow& row);
  void start_input() { completed_.clear(); }

  void describe(Notes& notes) const { describe(notes, true); }
  void describe_problems(Notes& notes) const { describe(notes, false); }

 private:
  struct Known {
    std::string path;
    events::ProviderSchema schema;
    std::string stored;
    bool used = false;
    std::set<std::pair<uint16_t, uint8_t>> misfits;  // Event ids and versions.
  };

  void describe(Notes& notes, bool with_successes) const;

  std::vector<std::string> paths_;
  std::map<events::Guid, Known> known_;
  std::map<uint32_t, Known*> completed_;
  std::set<std::string> nameless_;
};

}  // namespace framelens::merge
