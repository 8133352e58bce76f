// Keeps one copy of each distinct text, so that the rest of the model can hold plain views.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_set>

namespace framelens::model {

class Strings {
 public:
  Strings() = default;
  Strings(Strings&&) = default;
  Strings& operator=(Strings&&) = default;

  // The view lasts as long as this object, also when it is moved.
  std::string_view keep(std::string_view text) {
    const auto known = texts_.find(text);
    return known != texts_.end() ? *known : *texts_.emplace(text).first;
  }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  std::unordered_set<std::string, Hash, std::equal_to<>> texts_;
};

}  // namespace framelens::model
