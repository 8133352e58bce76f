#include "model/profile_loader.h"

#include "base/result.h"
#include "base/text.h"

namespace framelens::model {

void ProfileLoader::add(const capture::ModuleRow& row) {
  const Module module{.path = strings_.keep(row.path), .build_id = strings_.keep(row.build_id)};
  const auto [entry, is_new] =
      modules_.try_emplace({module.path, module.build_id}, profile_.modules.size());
  if (is_new) profile_.modules.push_back(module);
  module_ids_.set(row.id, entry->second);
}

void ProfileLoader::add(const capture::ModuleSymbolsRow& row) {
  Module& module = profile_.modules[module_ids_[row.module]];
  module.symbols = row.detail;
  module.debug_file = strings_.keep(row.debug_file);
}

void ProfileLoader::add(const capture::LocationRow& row) {
  location_ids_.append(row.id, profile_.locations,
                       {.module = module_ids_[row.module], .address = row.address});
}

void ProfileLoader::add(const capture::StackRow& row) {
  if (row.id == 0) return;
  stack_ids_.append(row.id, profile_.stacks,
                    {stack_ids_[row.id - row.distance], location_ids_[row.location]});
}

uint32_t ProfileLoader::function_index(const Function& function) {
  const auto [entry, is_new] =
      functions_.try_emplace({function.name, function.parameters,
                              profile_.modules[function.module].path, function.scope_file},
                             profile_.functions.size());
  if (is_new) profile_.functions.push_back(function);
  return entry->second;
}

void ProfileLoader::add(const capture::FunctionRow& row) {
  function_ids_.set(row.id,
                    function_index({strings_.keep(row.name), strings_.keep(row.parameters),
                                    module_ids_[row.module], strings_.keep(row.scope_file)}));
}

void ProfileLoader::add(const capture::FileRow& row) {
  file_ids_.append(row.id, files_, strings_.keep(row.path));
}

void ProfileLoader::add(const capture::SymbolRow& row) {
  const uint32_t index = location_ids_[row.location];
  if (index == 0) return;
  Location& location = profile_.locations[index];
  if (row.depth == 0) location.frames.clear();
  location.frames.push_back({function_ids_[row.function], row.line, files_[file_ids_[row.file]]});
  location.named = true;
}

void ProfileLoader::add_sample(const capture::SampleRow& row, uint32_t thread) {
  profile_.samples.push_back({row.time_ns, thread, stack_ids_[row.stack], row.cpu, row.stack_end});
}

void ProfileLoader::drop_needless_scope_files() {
  const auto are_namesakes = [](const auto& a, const auto& b) {
    return std::equal(a->first.begin(), a->first.end() - 1, b->first.begin());
  };
  for (auto entry = functions_.begin(); entry != functions_.end(); ++entry) {
    if (entry != functions_.begin() && are_namesakes(entry, std::prev(entry))) continue;
    if (std::next(entry) != functions_.end() && are_namesakes(entry, std::next(entry))) continue;
    profile_.functions[entry->second].scope_file = {};
  }
}

void ProfileLoader::finish() {
  drop_needless_scope_files();
  for (Location& location : profile_.locations) {
    if (location.named) continue;
    const std::string_view path = profile_.modules[location.module].path;
    const bool is_file = !path.starts_with('[') || path == "[vdso]";
    const std::string_view name =
        is_file ? strings_.keep(fmt::format("{}+{:#x}", file_name_of(path), location.address))
                : path;
    location.frames = {
        {.function = location.module == 0 ? 0 : function_index({name, {}, location.module})}};
  }
}

}  // namespace framelens::model
