#include "analysis/event_filter.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/text.h"

namespace framelens::analysis {
namespace {

using Relation = EventCondition::Relation;

// In decimal, or in hexadecimal after 0x.
std::optional<long double> parse_real(const std::string& text) {
  char* end = nullptr;
  const long double number = std::strtold(text.c_str(), &end);
  if (text.empty() || *end != '\0' || !std::isfinite(number)) return std::nullopt;
  return number;
}

template <typename Test>
bool any_event(const model::Capture& capture, const Test& test) {
  return std::ranges::any_of(capture.events.providers, [&](const model::Provider& provider) {
    return provider.schema && std::ranges::any_of(provider.schema->events, test);
  });
}

// Windows' paths hold backslashes, which a glob would take for escapes.
std::string with_plain_backslashes(std::string_view glob) {
  std::string escaped;
  for (const char c : glob) escaped.append(c == '\\' ? 2 : 1, c);
  return escaped;
}

Error no_such_field(const model::Capture& capture, std::string_view name) {
  constexpr size_t kMostListed = 30;
  std::set<std::string> names;
  for (const model::EventType& type : capture.events.types) {
    if (type.schema == nullptr) continue;
    for (const events::Field& field : type.schema->fields) {
      if (names.size() < kMostListed) names.insert(printable(field.name));
    }
  }
  return fail("no event has a field '{}'. {}", printable(name),
              names.empty() ? "See the providers view."
                            : "Among the fields are " +
                                  join(std::vector(names.begin(), names.end()), ", ") + ".");
}

}  // namespace

Result<EventCondition> EventCondition::parse(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, Relation>, 7> kSigns{
      {{"!=", Relation::kUnequal},
       {"<=", Relation::kAtMost},
       {">=", Relation::kAtLeast},
       {"==", Relation::kEqual},
       {"=", Relation::kEqual},
       {"<", Relation::kLess},
       {">", Relation::kGreater}}};
  for (size_t at = 1; at < text.size(); ++at) {
    for (const auto& [sign, relation] : kSigns) {
      if (!text.substr(at).starts_with(sign)) continue;
      EventCondition condition{std::string(trimmed(text.substr(0, at))), relation,
                               std::string(trimmed(text.substr(at + sign.size())))};
      if (relation > Relation::kUnequal && !parse_real(condition.value)) {
        return fail("give a number after {}", sign);
      }
      return condition;
    }
  }
  return fail("give a field or column, a sign and a value, such as 'Tag=Load*' or 'Count>=10'");
}

Status check_event_request(const model::Capture& capture, const EventRequest& request) {
  std::vector<std::string> keys = request.groups;
  for (const EventCondition& condition : request.conditions) keys.push_back(condition.key);
  for (const std::string& key : keys) {
    const auto has_it = [&](const events::EventSchema& event) {
      return FieldPath::find(event, field_of_key(key), sizeof(void*)).has_value();
    };
    if (!EventKey::is_common(key) && !any_event(capture, has_it))
      return no_such_field(capture, key);
  }
  for (const std::string& glob : request.plots) {
    const auto has_it = [&](const events::EventSchema& event) {
      return !FieldPath::matching(event, glob).empty();
    };
    if (!any_event(capture, has_it)) return no_such_field(capture, glob);
  }
  return {};
}

// An event without the field meets no condition on it.
bool EventFilter::Test::holds(const events::Value& value) const {
  if (value.data.index() == 0) return false;
  const std::optional<long double> actual = number_of(value);
  // What was typed is rounded as the field was, so that 0.1 equals itself.
  const long double bound = std::holds_alternative<double>(value.data)
                                ? static_cast<double>(number.value_or(NAN))
                                : number.value_or(NAN);
  if (relation > Relation::kUnequal) {
    if (!actual) return false;
    if (*actual == bound) return relation == Relation::kAtMost || relation == Relation::kAtLeast;
    return relation <= Relation::kAtMost ? *actual < bound : *actual > bound;
  }
  const std::string text = events::text_of(value);
  const bool equal = actual == bound || (number && parse_real(value.label) == number) ||
                     matches_glob(glob, ignores_case ? lower_case(text) : text);
  return equal == (relation == Relation::kEqual);
}

EventFilter::EventFilter(const Query& query)
    : selection_(query.selection), types_(query.capture.events.types.size(), true) {
  for (const EventCondition& condition : query.request.events.conditions) {
    Test test{EventKey(query.capture, condition.key), condition.relation,
              with_plain_backslashes(condition.value), parse_real(condition.value),
              EventKey::is_common(condition.key)};
    if (test.ignores_case) {
      const auto guid = events::Guid::parse(test.glob);
      if (guid && condition.key == "provider") test.key = EventKey(query.capture, "guid");
      test.glob = guid ? guid->text() : lower_case(test.glob);
      if (test.key.follows_type() && test.glob.starts_with("win:")) test.glob.erase(0, 4);
    }
    if (!test.key.follows_type()) {
      tests_.push_back(std::move(test));
      continue;
    }
    for (uint32_t type = 0; type < types_.size(); ++type) {
      types_[type] = types_[type] && test.holds(test.key.read({.type = type}));
    }
  }
}

bool EventFilter::selects(const model::Event& event) const {
  return types_[event.type] && selection_.has(event.time_ns, event.thread) &&
         std::ranges::all_of(tests_,
                             [&](const Test& test) { return test.holds(test.key.read(event)); });
}

}  // namespace framelens::analysis
