// Every stack and name of the recording, read once. A look then loads only those that it needs, so
// its cost does not grow as the game runs.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "capture/rows.h"
#include "model/strings.h"

namespace framelens::overlay {

class StackLibrary {
 public:
  // Takes the rows of kStackChunks in a capture.
  void add(std::string_view capture);
  // `capture` has no such chunks. Returns it with those rows in front that its stacks lead to.
  std::string complete(std::string_view capture) const;

 private:
  std::vector<uint32_t> stacks_in(std::string_view capture) const;

  model::Strings strings_;
  std::vector<capture::ModuleRow> modules_;
  std::vector<capture::StackRow> stacks_;  // By id, like the next.
  std::vector<capture::LocationRow> locations_;
  std::unordered_map<uint32_t, std::vector<capture::SymbolRow>> symbols_;  // By location.
  std::unordered_map<uint32_t, capture::FunctionRow> functions_;
  std::unordered_map<uint32_t, capture::FileRow> files_;
};

}  // namespace framelens::overlay
