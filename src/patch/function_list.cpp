#include "patch/function_list.h"

#include <elf.h>

#include <algorithm>

#include "binary/call_frame_row.h"
#include "binary/symbol_table.h"

namespace framelens::patch {
namespace {

using binary::RegisterRule;

bool is_runtime_helper(std::string_view symbol) {
  constexpr std::array<std::string_view, 16> kPrefixes{
      "_Unwind_",           "uw_init_context",    "uw_install_context",
      "uw_update_context",  "uw_frame_state_for", "__unw_",
      "__libunwind_",       "_ZN9libunwind",      "_ULx86_64_",
      "_Ux86_64_",          "__morestack",        "__x86_indirect_",
      "__x86_return_thunk", "__llvm_retpoline_",  "OUTLINED_FUNCTION_",
      "__fentry__"};
  return symbol == "mcount" || symbol == "_mcount" ||
         std::ranges::any_of(kPrefixes, [&](auto prefix) { return symbol.starts_with(prefix); });
}

// Just after a call the return address is on top of the stack, and nothing is saved yet.
bool looks_called(const binary::FrameDescription& description, uint64_t address) {
  const auto row = binary::row_at(description, address);
  if (!row || row->signal_frame) return false;
  const RegisterRule& rip = row->registers[binary::kRip];
  return row->cfa.kind == RegisterRule::Kind::kInRegister && row->cfa.number == binary::kRsp &&
         row->cfa.offset == 8 && rip.kind == RegisterRule::Kind::kAtOffset &&
         rip.offset == -uint64_t{8};
}

bool is_code(const binary::ElfImage& image, const Function& function) {
  return std::ranges::any_of(image.segments(), [&](const binary::Segment& segment) {
    return segment.executable && function.start >= segment.address &&
           function.end > function.start && function.end - segment.address <= segment.file_size;
  });
}

std::vector<Function> find_bounds(const binary::ElfImage& image, binary::CallFrameTable& frames,
                                  const binary::SymbolTable& symbols) {
  std::vector<Function> functions;
  for (const auto& ranges : {frames.ranges(), symbols.sized_ranges()}) {
    for (const binary::AddressRange& range : ranges) functions.push_back({range.start, range.end});
  }
  std::vector<binary::AddressRange> stubs;
  for (const binary::Section& section : image.sections()) {
    if (section.name.starts_with(".plt") || section.name == ".iplt") {
      stubs.push_back({section.address, section.address + section.size});
    }
  }
  std::erase_if(functions, [&](const Function& function) {
    return !is_code(image, function) ||
           std::ranges::any_of(stubs, [&](auto range) { return range.contains(function.start); });
  });
  std::ranges::sort(functions, [](const Function& a, const Function& b) {
    return std::tie(a.start, b.end) < std::tie(b.start, a.end);
  });
  const auto repeats = std::ranges::unique(functions, {}, &Function::start);
  functions.erase(repeats.begin(), repeats.end());
  for (size_t i = 1; i < functions.size(); ++i) {
    functions[i - 1].end = std::min(functions[i - 1].end, functions[i].start);
  }
  return functions;
}

}  // namespace

std::vector<Function> list_functions(const binary::ElfImage& image,
                                     const binary::SymbolSearch& search) {
  std::shared_ptr<const binary::ElfImage> separate;
  binary::SymbolTable symbols(image, SHT_SYMTAB);
  if (symbols.empty()) separate = binary::find_debug_file(image, search);
  if (separate) symbols = binary::SymbolTable(*separate, SHT_SYMTAB);
  if (symbols.empty()) symbols = binary::SymbolTable(image, SHT_DYNSYM);

  binary::CallFrameTable frames(image);
  std::vector<Function> functions = find_bounds(image, frames, symbols);
  for (Function& function : functions) {
    if (const auto symbol = symbols.find(function.start);
        symbol && symbol->start == function.start) {
      function.symbol = symbol->name;
      function.scope_file = symbols.scope_file(*symbol);
    }
    const auto description = frames.find(function.start);
    if (function.start == image.entry_point() ||
        function.symbol.find(".cold") != std::string::npos ||
        function.symbol.find(".__part.") != std::string::npos ||
        (description && !looks_called(*description, function.start))) {
      function.obstacle = Obstacle::kNotAnEntry;
    } else if (is_runtime_helper(function.symbol)) {
      function.obstacle = Obstacle::kRuntime;
    }
  }
  return functions;
}

}  // namespace framelens::patch
