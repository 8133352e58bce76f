#include "overlay/stack_library.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "capture/batch.h"
#include "capture/reader.h"
#include "capture/writer.h"

namespace framelens::overlay {
namespace {

template <typename Take>
void read_all_rows(std::string_view capture, const Take& take) {
  const auto visit = [&](const capture::Chunk& chunk) {
    return capture::read_any_rows(chunk.type, chunk.columns, take);
  };
  (void)capture::read_chunks(
      "", capture,
      {visit,
       {capture::ChunkType::kSpans, capture::ChunkType::kSwitch, capture::ChunkType::kGpuSpan}});
}

// The ids are this recorder's own, and have no gaps.
template <typename Row>
void put_by_id(std::vector<Row>& rows, const Row& row) {
  if (rows.size() <= row.id) rows.resize(size_t{row.id} + 1);
  rows[row.id] = row;
}

}  // namespace

void StackLibrary::add(std::string_view capture) {
  read_all_rows(capture, [this]<typename Row>(const Row& row) {
    if constexpr (std::is_same_v<Row, capture::StackRow>) {
      put_by_id(stacks_, row);
    } else if constexpr (std::is_same_v<Row, capture::LocationRow>) {
      put_by_id(locations_, row);
    } else if constexpr (std::is_same_v<Row, capture::SymbolRow>) {
      symbols_[row.location].push_back(row);
    } else if constexpr (std::is_same_v<Row, capture::FunctionRow>) {
      functions_[row.id] = {row.id, row.module, strings_.keep(row.name),
                            strings_.keep(row.parameters), strings_.keep(row.scope_file)};
    } else if constexpr (std::is_same_v<Row, capture::ModuleRow>) {
      modules_.push_back({row.id, strings_.keep(row.path), strings_.keep(row.build_id)});
    } else if constexpr (std::is_same_v<Row, capture::FileRow>) {
      files_[row.id] = {row.id, strings_.keep(row.path)};
    }
  });
}

// With their callers, which come first.
std::vector<uint32_t> StackLibrary::stacks_in(std::string_view capture) const {
  std::unordered_set<uint32_t> used;
  read_all_rows(capture, [&](const auto& row) {
    if constexpr (requires { row.stack; }) {
      uint32_t id = row.stack;
      while (id != 0 && id < stacks_.size() && used.insert(id).second) id -= stacks_[id].distance;
    }
  });
  std::vector<uint32_t> ids(used.begin(), used.end());
  std::ranges::sort(ids);
  return ids;
}

std::string StackLibrary::complete(std::string_view capture) const {
  std::set<uint32_t> locations;
  std::set<uint32_t> functions;
  std::set<uint32_t> files;
  std::string definitions;
  capture::Batch batch([&](const std::string& chunk) { definitions += chunk; });
  for (const capture::ModuleRow& module : modules_) batch.add(module);
  for (const uint32_t id : stacks_in(capture)) {
    batch.add(stacks_[id]);
    locations.insert(stacks_[id].location);
  }
  for (const uint32_t id : locations) {
    if (id < locations_.size()) batch.add(locations_[id]);
    const auto symbols = symbols_.find(id);
    if (symbols == symbols_.end()) continue;
    for (const capture::SymbolRow& symbol : symbols->second) {
      batch.add(symbol);
      if (const auto found = functions_.find(symbol.function);
          found != functions_.end() && functions.insert(symbol.function).second)
        batch.add(found->second);
      if (const auto found = files_.find(symbol.file);
          found != files_.end() && files.insert(symbol.file).second)
        batch.add(found->second);
    }
  }
  batch.flush();
  return capture::file_header() + definitions +
         std::string(capture.substr(sizeof(capture::FileHeader)));
}

}  // namespace framelens::overlay
