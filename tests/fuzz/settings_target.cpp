// The small languages: the overlay's config, budgets, provider rules and conditions on events.

#include "overlay/settings.h"
#include "record/events/provider_filters.h"
#include "regress/budget.h"
#include "targets.h"

namespace framelens::fuzz {

void settings_target(std::string_view bytes) {
  const MemoryFile file(bytes);
  overlay::Settings settings;
  if (overlay::read_config(file.path(), settings)) (void)overlay::check(settings);
  (void)regress::read_budgets(file.path());
  (void)record::ProviderRule::parse(bytes);
  (void)analysis::EventCondition::parse(bytes);
}

}  // namespace framelens::fuzz
