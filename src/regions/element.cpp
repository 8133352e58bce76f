#include "regions/element.h"

#include <algorithm>

namespace framelens::regions {

std::string FileReport::place(int line) const {
  return printable(fmt::format("{}:{}", file_.path, line));
}

void FileReport::warn(int line, const std::string& message) {
  Warning& warning = warnings_.try_emplace(message, Warning{line, 0}).first->second;
  warning = {std::min(warning.line, line), warning.count + 1};
}

void FileReport::reject(int line, const std::string& message) {
  if (status_) status_ = Error{file_.at(line, message)};
}

std::vector<std::string> FileReport::warnings() const {
  std::multimap<int, std::string> by_line;
  for (const auto& [message, warning] : warnings_) {
    by_line.emplace(warning.line, warning.count == 1 ? message
                                                     : fmt::format("{} ({} times)", message,
                                                                   format_count(warning.count)));
  }
  std::vector<std::string> lines;
  lines.reserve(by_line.size());
  for (const auto& [line, message] : by_line) lines.push_back(file_.at(line, message));
  return lines;
}

Element::Element(const events::XmlElement& xml, FileReport& report)
    : xml_(xml),
      report_(report),
      is_child_read_(xml.children.size()),
      is_attribute_read_(xml.attributes.size()) {}

Element::~Element() {
  for (size_t i = 0; i < xml_.children.size(); ++i) {
    if (is_child_read_[i]) continue;
    const events::XmlElement& child = xml_.children[i];
    report_.warn(child.line,
                 "the unknown element <" + child.name + "> in <" + xml_.name + "> is ignored");
  }
  for (size_t i = 0; i < xml_.attributes.size(); ++i) {
    const events::XmlAttribute& attribute = xml_.attributes[i];
    if (is_attribute_read_[i] || attribute.name == "schemaLocation" ||
        attribute.name == "noNamespaceSchemaLocation") {
      continue;
    }
    report_.warn(attribute.line,
                 "the unknown attribute " + attribute.name + " of <" + xml_.name + "> is ignored");
  }
}

void Element::accept_anything() {
  is_child_read_.assign(is_child_read_.size(), true);
  is_attribute_read_.assign(is_attribute_read_.size(), true);
}

const events::XmlAttribute* Element::find(std::string_view name) {
  for (size_t i = 0; i < xml_.attributes.size(); ++i) {
    if (!same_but_for_case(xml_.attributes[i].name, name)) continue;
    is_attribute_read_[i] = true;
    return &xml_.attributes[i];
  }
  return nullptr;
}

void Element::reject_value(std::string_view name, const std::string& remedy) {
  const events::XmlAttribute& attribute = *find(name);
  report_.reject(attribute.line,
                 fmt::format("{}=\"{}\" in <{}>: {}", attribute.name,
                             shorten(printable(attribute.value), 100), xml_.name, remedy));
}

std::optional<std::string> Element::text(std::string_view name) {
  const events::XmlAttribute* attribute = find(name);
  return attribute != nullptr ? std::optional(attribute->value) : std::nullopt;
}

std::string Element::required_text(std::string_view name) {
  std::string given = text(name).value_or("");
  if (given.empty()) reject(fmt::format("<{}> needs the attribute {}", xml_.name, name));
  return given;
}

bool Element::flag(std::string_view name) {
  return choice<bool>(name, {{"true", true}, {"false", false}, {"1", true}, {"0", false}})
      .value_or(false);
}

std::optional<uint64_t> Element::number(std::string_view name, uint64_t most) {
  const std::optional<std::string> given = text(name);
  if (!given) return std::nullopt;
  std::optional<uint64_t> value = parse_hexadecimal(trimmed(*given));
  if (!value) value = parse_number<uint64_t>(trimmed(*given));
  if (value && *value <= most) return value;
  reject_value(name, fmt::format("give a whole number from 0 to {}", most));
  return std::nullopt;
}

events::Guid Element::required_guid(std::string_view name) {
  const std::string given = required_text(name);
  const std::optional<events::Guid> guid = events::Guid::parse(trimmed(given));
  if (!guid && !given.empty()) {
    reject_value(name, "give a GUID, such as {01234567-89ab-cdef-0123-456789abcdef}");
  }
  return guid.value_or(events::Guid{});
}

std::optional<Pattern> Element::pattern(std::string_view name) {
  const std::optional<std::string> given = text(name);
  if (!given) return std::nullopt;
  Result<Pattern> compiled = Pattern::compile(*given);
  if (compiled) return std::move(*compiled);
  reject_value(name, compiled.error().message +
                         "; give a regular expression without look-around or back-references");
  return std::nullopt;
}

}  // namespace framelens::regions
