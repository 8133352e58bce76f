#include "events/xml.h"

#include <pugixml.hpp>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "base/text_file.h"

namespace framelens::events {
namespace {

constexpr int kMostLevels = 200;

std::string local_name(std::string_view name) {
  return std::string(name.substr(name.find(':') + 1));
}

// The text is parsed in place, so that a name's address tells its line.
class Parser {
 public:
  Parser(std::string text, XmlFile& file) : text_(std::move(text)), file_(file) {
    for (size_t i = 0; i < text_.size(); ++i) {
      if (text_[i] == '\n') line_ends_.push_back(static_cast<ptrdiff_t>(i));
    }
  }

  Status parse() {
    const bool starts_as_xml = trimmed(text_).starts_with('<');
    if (trimmed(text_).empty()) return file_.error(1, "the file is empty");
    if (!starts_as_xml) return file_.error(1, "this is not XML: check that it is the right file");
    pugi::xml_document document;
    const pugi::xml_parse_result result = document.load_buffer_inplace(
        text_.data(), text_.size(), pugi::parse_default | pugi::parse_doctype, pugi::encoding_utf8);
    if (!result) return syntax_error(result);
    for (const pugi::xml_node node : document.children()) {
      if (node.type() == pugi::node_doctype &&
          std::string_view(node.value()).find("<!ENTITY") != std::string_view::npos) {
        return file_.error(line_of(node.value()),
                           "entities that a DOCTYPE defines are not read: write out their text");
      }
      if (node.type() != pugi::node_element) continue;
      if (file_.root.line != 0) {
        return file_.error(line_of(node.name()), "<{}> comes after the end of the root element",
                           node.name());
      }
      if (Status status = copy(node, file_.root, 1); !status) return status;
    }
    return {};
  }

 private:
  int line_at(ptrdiff_t offset) const {
    return 1 + static_cast<int>(std::ranges::lower_bound(line_ends_, offset) - line_ends_.begin());
  }
  int line_of(const char* name) const { return line_at(name - text_.data()); }

  Error syntax_error(const pugi::xml_parse_result& result) const {
    std::string cause = result.description();
    if (result.status == pugi::status_end_element_mismatch) {
      cause = result.offset + 1 >= std::ssize(text_)
                  ? "the file ends before its elements do"
                  : "this end tag does not match the element that is open";
    }
    cause[0] = static_cast<char>(cause[0] | 0x20);
    return file_.error(line_at(result.offset), "this is not well-formed XML: {}", cause);
  }

  Status copy(pugi::xml_node node, XmlElement& element, int level) {
    element.name = local_name(node.name());
    element.line = line_of(node.name());
    if (level > kMostLevels) {
      return file_.error(element.line, "elements are nested more than {} deep", kMostLevels);
    }
    std::set<std::string_view> seen;
    for (const pugi::xml_attribute attribute : node.attributes()) {
      const std::string_view name = attribute.name();
      const int line = line_of(attribute.name());
      if (!seen.insert(name).second) {
        return file_.error(line, "<{}> has the attribute '{}' twice", element.name, name);
      }
      if (name.starts_with("xmlns:")) {
        file_.prefixes.emplace(attribute.value(), local_name(name));
      } else if (name != "xmlns") {
        element.attributes.push_back({local_name(name), valid_utf8(attribute.value()), line});
      }
    }
    std::string text;
    for (const pugi::xml_node child : node.children()) {
      if (child.type() != pugi::node_element) {
        text += child.value();
      } else if (Status status = copy(child, element.children.emplace_back(), level + 1); !status) {
        return status;
      }
    }
    element.text = valid_utf8(trimmed(text));
    return {};
  }

  std::string text_;
  XmlFile& file_;
  std::vector<ptrdiff_t> line_ends_;
};

}  // namespace

const XmlAttribute* XmlElement::attribute(std::string_view wanted) const {
  const auto found = std::ranges::find(attributes, wanted, &XmlAttribute::name);
  return found != attributes.end() ? &*found : nullptr;
}

const XmlElement* XmlElement::child(std::string_view wanted) const {
  const auto found = std::ranges::find(children, wanted, &XmlElement::name);
  return found != children.end() ? &*found : nullptr;
}

std::string_view XmlElement::value(std::string_view wanted) const {
  const XmlAttribute* found = attribute(wanted);
  return found != nullptr ? found->value : std::string_view();
}

std::string XmlFile::at(int line, std::string_view message) const {
  return printable(fmt::format("{}:{}: {}", path, line, message));
}

Result<XmlFile> read_xml_file(const std::string& path) {
  auto text = read_text_file(path);
  if (!text) return text.error();
  return parse_xml(std::move(*text), path);
}

Result<XmlFile> parse_xml(std::string text, const std::string& path) {
  XmlFile file{.path = path};
  if (const Status status = Parser(std::move(text), file).parse(); !status) return status.error();
  return file;
}

}  // namespace framelens::events
