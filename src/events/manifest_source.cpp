#include "events/manifest_source.h"

#include <algorithm>

#include "base/text.h"
#include "events/types.h"

namespace framelens::events {
namespace {

constexpr std::string_view kWinNamespace =
    "http://manifests.microsoft.com/win/2004/08/windows/events";

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Empty if it is one of the words. Otherwise the end of a warning.
std::string complaint(std::string_view name, std::string_view words) {
  std::string text = "is ignored";
  for (const std::string_view word : split(words, ' ')) {
    if (word == name) return {};
    if (same_but_for_case(word, name)) text = fmt::format("is ignored: spell it '{}'", word);
  }
  return text;
}

}  // namespace

int line_of(const XmlElement& element, std::string_view attribute) {
  const XmlAttribute* found = element.attribute(attribute);
  return found != nullptr ? found->line : element.line;
}

std::optional<uint64_t> manifest_number(std::string_view text) {
  text = trimmed(text);
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  return is_hex ? parse_number<uint64_t>(text.substr(2), 16) : parse_number<uint64_t>(text);
}

std::string_view without_prefix(std::string_view name) { return name.substr(name.find(':') + 1); }

std::string identifier_from(std::string_view text) {
  std::string name;
  for (const char c : text) {
    if ((c & 0xC0) == 0x80) continue;  // The rest of a character.
    name += is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') ? c : '_';
  }
  for (size_t i = 0; i < name.size() && is_digit(name[i]); ++i) name[i] = '_';
  return name;
}

ManifestSource::ManifestSource(const XmlFile& file) : file_(file) { read_strings(); }

// The fallback culture, or else English, or else the first, and the others for what that lacks.
void ManifestSource::read_strings() {
  std::vector<std::pair<int, const XmlElement*>> tables;
  for (const XmlElement& localization : file_.root.children) {
    if (localization.name != "localization") continue;
    for (const XmlElement& resources : localization.children) {
      const std::string_view culture = resources.value("culture");
      const bool is_fallback = same_but_for_case(culture, localization.value("fallbackCulture"));
      tables.emplace_back(is_fallback                           ? 0
                          : same_but_for_case(culture, "en-US") ? 1
                                                                : 2,
                          &resources);
    }
  }
  std::ranges::stable_sort(tables, {}, [](const auto& table) { return table.first; });
  for (const auto& [rank, resources] : tables) {
    std::map<std::string_view, std::string_view> strings;
    for (const XmlElement* string : items(*resources, "stringTable", "string")) {
      const auto [place, is_new] = strings.emplace(text(*string, "id"), string->value("value"));
      if (!is_new && place->second != string->value("value")) {
        warn(string->line, "the string '{}' is defined again: the first is used", place->first);
      }
    }
    strings_.merge(strings);
  }
}

std::vector<std::string> ManifestSource::warnings() const {
  std::vector<std::string> texts;
  texts.reserve(warnings_.size());
  for (const auto& [line, text] : warnings_) texts.push_back(text);
  return texts;
}

void ManifestSource::expect(const XmlElement& element, std::string_view attributes,
                            std::string_view children) {
  for (const XmlAttribute& attribute : element.attributes) {
    const std::string text = complaint(attribute.name, attributes);
    if (text.empty()) continue;
    warn(attribute.line, "the attribute '{}' of <{}> {}", attribute.name, element.name, text);
  }
  for (const XmlElement& child : element.children) {
    const std::string text = complaint(child.name, children);
    if (!text.empty()) warn(child.line, "<{}> in <{}> {}", child.name, element.name, text);
  }
}

std::vector<const XmlElement*> ManifestSource::items(const XmlElement& parent,
                                                     std::string_view list, std::string_view item) {
  const std::vector<std::string_view> names = split(item, ' ');
  std::vector<const XmlElement*> found;
  for (const XmlElement& child : parent.children) {
    if (child.name != list) continue;
    expect(child, "", item);
    for (const XmlElement& element : child.children) {
      if (std::ranges::count(names, element.name) != 0) found.push_back(&element);
    }
  }
  return found;
}

std::string_view ManifestSource::text(const XmlElement& element, std::string_view attribute) {
  const std::string_view value = trimmed(element.value(attribute));
  if (value.empty()) {
    fail(line_of(element, attribute), "<{}> needs the attribute '{}'", element.name, attribute);
  }
  return value;
}

uint64_t ManifestSource::number(const XmlElement& element, std::string_view attribute,
                                uint64_t most) {
  const std::string_view digits = text(element, attribute);
  const auto value = manifest_number(digits);
  if (value && *value <= most) return *value;
  fail(line_of(element, attribute), "the {} of <{}> is '{}', and must be a number from 0 to {}",
       attribute, element.name, digits, most);
  return 0;
}

Guid ManifestSource::guid(const XmlElement& element, std::string_view attribute) {
  const std::string_view digits = text(element, attribute);
  const auto value = Guid::parse(digits);
  if (!value) {
    fail(line_of(element, attribute), "'{}' is not a GUID, which has the form {}", digits,
         Guid().text());
  }
  return value.value_or(Guid());
}

Symbol ManifestSource::symbol(const XmlElement& element, std::string_view fallback) {
  const std::string_view given = trimmed(element.value("symbol"));
  Symbol symbol{identifier_from(given.empty() ? fallback : given), line_of(element, "symbol"),
                !given.empty()};
  if (!given.empty() && symbol.name != given) {
    fail(symbol.line, "the symbol '{}' is not a C identifier: use one such as '{}'", given,
         symbol.name);
  }
  return symbol;
}

std::string ManifestSource::message(const XmlElement& element) {
  constexpr std::string_view kStringReference = "$(string.";
  const std::string_view reference = trimmed(element.value("message"));
  const int line = line_of(element, "message");
  if (reference.starts_with("$(mc.")) {
    warn(line, "'{}' is left out, since message files are not read: move it to the string table",
         reference);
    return {};
  }
  if (!reference.starts_with(kStringReference) || !reference.ends_with(')'))
    return std::string(reference);
  const std::string_view id =
      reference.substr(kStringReference.size(), reference.size() - kStringReference.size() - 1);
  const auto found = strings_.find(id);
  if (found != strings_.end()) return std::string(found->second);
  fail(line, "there is no string '{}': add it to the <stringTable>", id);
  return {};
}

std::optional<std::string_view> ManifestSource::standard_name(std::string_view name) const {
  const size_t colon = name.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const std::string_view prefix = name.substr(0, colon);
  const auto [first, last] = file_.prefixes.equal_range(std::string(kWinNamespace));
  const bool is_bound =
      std::any_of(first, last, [&](const auto& bound) { return bound.second == prefix; });
  if (prefix != "win" && !is_bound) return std::nullopt;
  return name.substr(colon + 1);
}

}  // namespace framelens::events
