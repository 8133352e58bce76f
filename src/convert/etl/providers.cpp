#include "convert/etl/providers.h"

#include "convert/etl/self_describing.h"

namespace framelens::convert::etl {

Providers::TypeKey Providers::key_of(const Record& record) {
  return {events::Guid::from_bytes(record.provider), record.descriptor, record.pointer_bytes,
          std::string(record.event_metadata)};
}

void Providers::survey(const Record& record) {
  const auto [type, is_new] = types_.try_emplace(key_of(record));
  if (!is_new) return;
  const events::Guid guid = events::Guid::from_bytes(record.provider);
  auto event = read_event_metadata(record.event_metadata);
  if (event && providers_.contains({guid, true}) &&
      providers_[{guid, true}].schema.events.size() == UINT16_MAX) {
    event.reset();
  }
  Provider& provider = providers_[{guid, event.has_value()}];
  if (provider.id == 0) provider = {static_cast<uint32_t>(providers_.size()), {.guid = guid}};
  if (capture::ByteReader traits(record.provider_traits); traits.fixed(2) > 2)
    provider.schema.name = take_narrow_text(traits);

  events::Descriptor descriptor = record.descriptor;
  if (event) {
    // Their own ids are mostly 0, and tell them apart in no case.
    descriptor.id = static_cast<uint16_t>(provider.schema.events.size() + 1);
    event->descriptor = descriptor;
    // Start and Stop pair up by task.
    event->task_name = event->name;
    provider.schema.events.push_back(std::move(*event));
  }
  type->second = {static_cast<uint32_t>(types_.size()),
                  provider.id,
                  descriptor.id,
                  descriptor.version,
                  descriptor.channel,
                  descriptor.level,
                  descriptor.opcode,
                  descriptor.task,
                  descriptor.keyword,
                  record.pointer_bytes};
}

void Providers::write_definitions(merge::Manifests& manifests, Builder& builder) {
  for (const auto& [key, provider] : providers_) {
    const std::string guid = key.first.text();
    const std::string schema = key.second ? events::store_schema(provider.schema) : "";
    capture::ProviderRow row{provider.id, guid, provider.schema.name, schema};
    manifests.complete(row);
    builder.add(row);
  }
  for (const auto& [key, row] : types_) {
    manifests.check(row);
    builder.add(row);
  }
}

void Providers::write(const Record& record, Builder& builder) const {
  builder.add(capture::EventRow{record.time_ns, record.thread.pid, record.thread.tid, record.cpu,
                                types_.at(key_of(record)).id, record.activity, record.payload});
}

}  // namespace framelens::convert::etl
