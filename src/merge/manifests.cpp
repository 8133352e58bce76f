#include "merge/manifests.h"

#include "events/manifest.h"

namespace framelens::merge {

Result<Manifests> Manifests::read(const std::vector<std::string>& paths, Notes& notes) {
  Manifests all;
  for (const std::string& path : paths) {
    auto manifest = events::read_manifest(path);
    if (!manifest) return manifest.error();
    notes.insert(notes.end(), manifest->warnings.begin(), manifest->warnings.end());
    bool adds_any = false;
    for (const events::ProviderSchema& schema : manifest->providers) {
      const std::string stored = events::store_schema(schema);
      const auto [entry, is_new] = all.known_.try_emplace(schema.guid, Known{path, schema, stored});
      adds_any = adds_any || is_new;
      if (entry->second.stored == stored) continue;
      return fail(
          "{} and {} differ about the provider {}. Give the one that the game was built with.",
          printable(entry->second.path), printable(path), printable(schema.name));
    }
    if (adds_any) all.paths_.push_back(path);
  }
  return all;
}

// A schema that came with the game is the truth about that build, and is never replaced.
void Manifests::complete(capture::ProviderRow& row) {
  if (!row.schema.empty()) return;
  const auto guid = events::Guid::parse(row.guid);
  const auto entry = guid ? known_.find(*guid) : known_.end();
  if (entry == known_.end()) {
    nameless_.insert(printable(row.name.empty() ? row.guid : row.name));
    return;
  }
  Known& known = entry->second;
  known.used = true;
  row.name = known.schema.name;
  row.schema = known.stored;
  completed_[row.id] = &known;
}

void Manifests::check(const capture::EventTypeRow& row) {
  const auto entry = completed_.find(row.provider);
  if (entry == completed_.end()) return;
  const events::EventSchema* event = entry->second->schema.find(row.event_id, row.version);
  if (event == nullptr || event->descriptor.task != row.task ||
      event->descriptor.opcode != row.opcode || event->descriptor.level != row.level) {
    entry->second->misfits.emplace(row.event_id, row.version);
  }
}

void Manifests::describe(Notes& notes, bool with_successes) const {
  std::set<std::string_view> used;
  for (const auto& [guid, known] : known_) {
    if (!known.used) continue;
    used.insert(known.path);
    if (!with_successes && known.misfits.empty()) continue;
    notes.push_back(fmt::format("added the schema of {} from {}", printable(known.schema.name),
                                printable(known.path)));
    if (known.misfits.empty()) continue;
    notes.back() += fmt::format(
        ", which lacks or contradicts {} of the recorded kinds of event, such as id {} version {}: "
        "is it of another build?",
        known.misfits.size(), known.misfits.begin()->first, known.misfits.begin()->second);
  }
  for (const std::string& path : paths_) {
    if (used.contains(path)) continue;
    notes.push_back(
        fmt::format("{} was not used: none of its providers lacks a schema here", printable(path)));
  }
  if (nameless_.empty()) return;
  const std::string names = list_of(std::vector(nameless_.begin(), nameless_.end()), 3);
  notes.push_back(
      nameless_.size() == 1
          ? fmt::format("the provider {} has no schema: add it with --manifest", names)
          : fmt::format("the providers {} have no schemas: add them with --manifest", names));
}

}  // namespace framelens::merge
