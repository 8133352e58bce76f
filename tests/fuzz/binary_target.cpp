// A game's executable, through the readers of symbols, DWARF and call frames, and the planner.

#include "binary/symbolizer.h"
#include "binary/unwinder.h"
#include "record/hooks/hooked_module.h"
#include "targets.h"

namespace framelens::fuzz {

void binary_target(std::string_view bytes) {
  const MemoryFile file(bytes);
  const auto image = binary::ElfImage::open(file.path());
  if (!image) return;
  record::HookedModule module{.image = *image};
  record::HookOptions unmatched;
  (void)record::check_module(**image);
  record::plan_module({.functions = {"*"}}, {}, true, module, unmatched);

  std::vector<uint64_t> addresses;
  for (const patch::Function& function : module.functions) {
    if (addresses.size() == 32) break;
    addresses.insert(addresses.end(), {function.start, function.start + function.size() / 2});
  }
  binary::Symbolizer symbolizer(*image, {});
  (void)symbolizer.inline_sites(addresses);
  binary::AddressSpace space;
  space.map(0, uint64_t{1} << 20, 0, *image, 1);
  static binary::Unwinder unwinder;
  std::vector<binary::CodeAddress> frames;
  for (const uint64_t address : addresses) {
    (void)symbolizer.resolve(address);
    binary::Registers registers{};
    registers.dwarf.fill(uint64_t{1} << 30);
    registers.dwarf.back() = address;
    // A stack of return addresses.
    unwinder.unwind(space, registers,
                    {reinterpret_cast<const uint8_t*>(addresses.data()), addresses.size() * 8},
                    frames);
  }
}

}  // namespace framelens::fuzz
