// Reads one element of a region file, and warns of whatever in it was not asked for.
#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/text.h"
#include "events/xml.h"
#include "regions/definition.h"
#include "regions/spelling.h"

namespace framelens::regions {

// Reading goes on after an error, with harmless values, and the first error counts.
class FileReport {
 public:
  explicit FileReport(const events::XmlFile& file) : file_(file) {}

  std::string place(int line) const;
  void warn(int line, const std::string& message);
  void reject(int line, const std::string& message);

  const Status& status() const { return status_; }
  // In order of their lines. One that recurs is given once.
  std::vector<std::string> warnings() const;

 private:
  struct Warning {
    int line;
    int64_t count;
  };

  const events::XmlFile& file_;
  Status status_;
  std::map<std::string, Warning> warnings_;
};

// Names are compared in any case, since Microsoft's own pages have Opcode and OpCode.
class Element {
 public:
  Element(const events::XmlElement& xml, FileReport& report);
  Element(const Element&) = delete;
  ~Element();

  const events::XmlElement& xml() const { return xml_; }
  std::string place() const { return report_.place(xml_.line); }
  void warn(const std::string& message) { report_.warn(xml_.line, message); }
  void reject(const std::string& message) { report_.reject(xml_.line, message); }

  // Calls `visit(Element&)` for each child of that name.
  template <typename Visit>
  void each(std::string_view name, const Visit& visit) {
    for (size_t i = 0; i < xml_.children.size(); ++i) {
      if (!same_but_for_case(xml_.children[i].name, name)) continue;
      is_child_read_[i] = true;
      Element child(xml_.children[i], report_);
      visit(child);
    }
  }
  void accept_anything();

  std::optional<std::string> text(std::string_view name);
  std::string required_text(std::string_view name);
  bool flag(std::string_view name);
  std::optional<uint64_t> number(std::string_view name, uint64_t most);
  events::Guid required_guid(std::string_view name);
  std::optional<Pattern> pattern(std::string_view name);

  template <typename T>
  std::optional<T> choice(std::string_view name,
                          std::initializer_list<std::pair<std::string_view, T>> choices) {
    const std::optional<std::string> given = text(name);
    if (!given) return std::nullopt;
    std::vector<std::string> names;
    for (const auto& [spelling, value] : choices) {
      if (same_but_for_case(spelling, trimmed(*given))) return value;
      names.emplace_back(spelling);
    }
    reject_value(name, "choose one of " + join(names, ", "));
    return std::nullopt;
  }

  // For an attribute that the element has.
  void reject_value(std::string_view name, const std::string& remedy);

 private:
  const events::XmlAttribute* find(std::string_view name);

  const events::XmlElement& xml_;
  FileReport& report_;
  std::vector<bool> is_child_read_;
  std::vector<bool> is_attribute_read_;
};

}  // namespace framelens::regions
