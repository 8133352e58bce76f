// The events of providers. Schemas come before events in a capture, so the file is read twice.
#pragma once

#include "convert/etl/records.h"
#include "merge/manifests.h"

namespace framelens::convert::etl {

class Providers {
 public:
  // In this order: every record, the definitions, and every record again.
  void survey(const Record& record);
  void write_definitions(merge::Manifests& manifests, Builder& builder);
  void write(const Record& record, Builder& builder) const;

 private:
  // A provider's self-describing events are kept apart from those that need its manifest.
  using ProviderKey = std::pair<events::Guid, bool>;
  using TypeKey = std::tuple<events::Guid, events::Descriptor, uint8_t, std::string>;
  struct Provider {
    uint32_t id = 0;
    events::ProviderSchema schema;
  };

  static TypeKey key_of(const Record& record);

  std::map<ProviderKey, Provider> providers_;
  std::map<TypeKey, capture::EventTypeRow> types_;
};

}  // namespace framelens::convert::etl
