// XML files as a tree that knows its lines. Names have lost their namespace prefixes.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace framelens::events {

struct XmlAttribute {
  std::string name;
  std::string value;
  int line = 0;
};

struct XmlElement {
  // Null if there is none. Of several children, the first.
  const XmlAttribute* attribute(std::string_view wanted) const;
  const XmlElement* child(std::string_view wanted) const;
  // An attribute's value. Empty if there is none.
  std::string_view value(std::string_view wanted) const;

  std::string name;
  int line = 0;
  std::vector<XmlAttribute> attributes;  // Without the declarations of namespaces.
  std::vector<XmlElement> children;      // Elements only.
  std::string text;                      // Without the white space around it.
};

struct XmlFile {
  // "game.man:12: message"
  std::string at(int line, std::string_view message) const;

  template <typename... Args>
  [[nodiscard]] Error error(int line, fmt::format_string<Args...> format, Args&&... args) const {
    return Error{at(line, fmt::format(format, std::forward<Args>(args)...))};
  }

  std::string path;
  XmlElement root;  // At most 200 levels deep, so that walks may recurse.
  std::multimap<std::string, std::string> prefixes;  // By namespace, from anywhere in the file.
};

// The file may have any encoding that read_text_file() takes, whatever it declares.
Result<XmlFile> read_xml_file(const std::string& path);
// `text` is UTF-8, and `path` is for messages.
Result<XmlFile> parse_xml(std::string text, const std::string& path);

}  // namespace framelens::events
