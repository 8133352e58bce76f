#include "ingame/gl/variables.h"

#include <dlfcn.h>
#include <sys/mman.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <span>

#include "ingame/gl/symbols.h"

namespace framelens::gl {
namespace {

constexpr uintptr_t kPageBytes = 4096;

// A place that the dynamic linker has filled from one of our exports.
struct Reference {
  void** slot;
  const char* name;
  bool is_copy;  // It holds the variable itself, and not its address.
  bool is_read_only;
};

struct Search {
  uintptr_t begin;
  uintptr_t end;
  size_t to_skip;  // Of the references.
  size_t count = 0;
  size_t objects = 0;
  uint64_t loads = 0;
  uint64_t unloads = 0;
  std::array<Reference, 32> found{};
};

// As of the last search. Objects are listed in the order of their loading.
constinit std::atomic<uint64_t> known_loads{0};
constinit std::atomic<uint64_t> known_unloads{0};
constinit std::atomic<size_t> known_objects{0};

struct Tables {
  std::span<const Elf64_Rela> relocations;  // Those that may name a symbol.
  const Elf64_Sym* symbols = nullptr;
  const char* names = nullptr;
  uintptr_t read_only_begin = 0;
  uintptr_t read_only_end = 0;
};

Tables tables_of(const dl_phdr_info& object) {
  Tables tables;
  const Elf64_Dyn* entry = nullptr;
  for (const Elf64_Phdr& segment : std::span(object.dlpi_phdr, object.dlpi_phnum)) {
    const uintptr_t start = object.dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_DYNAMIC) entry = reinterpret_cast<const Elf64_Dyn*>(start);
    if (segment.p_type != PT_GNU_RELRO) continue;
    tables.read_only_begin = start & -kPageBytes;
    tables.read_only_end = (start + segment.p_memsz) & -kPageBytes;
  }
  const Elf64_Rela* first = nullptr;
  size_t count = 0;
  size_t relative = 0;
  for (; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    const uintptr_t value = entry->d_un.d_val;
    // glibc adds the base to these itself, unless the section is read-only.
    const uintptr_t address = value < object.dlpi_addr ? value + object.dlpi_addr : value;
    if (entry->d_tag == DT_RELA) first = reinterpret_cast<const Elf64_Rela*>(address);
    if (entry->d_tag == DT_RELASZ) count = value / sizeof(Elf64_Rela);
    if (entry->d_tag == DT_RELACOUNT) relative = value;
    if (entry->d_tag == DT_SYMTAB) tables.symbols = reinterpret_cast<const Elf64_Sym*>(address);
    if (entry->d_tag == DT_STRTAB) tables.names = reinterpret_cast<const char*>(address);
  }
  if (first != nullptr && relative < count) tables.relocations = {first + relative, first + count};
  return tables;
}

void search_object(const dl_phdr_info& object, Search& search) {
  const Tables tables = tables_of(object);
  if (tables.symbols == nullptr || tables.names == nullptr) return;
  for (const Elf64_Rela& relocation : tables.relocations) {
    const auto type = ELF64_R_TYPE(relocation.r_info);
    if (type != R_X86_64_GLOB_DAT && type != R_X86_64_64 && type != R_X86_64_COPY) continue;
    const Elf64_Sym& symbol = tables.symbols[ELF64_R_SYM(relocation.r_info)];
    const bool is_copy = type == R_X86_64_COPY;
    if (is_copy && symbol.st_size != sizeof(void*)) continue;
    const uintptr_t place = object.dlpi_addr + relocation.r_offset;
    uintptr_t value = 0;
    std::memcpy(&value, reinterpret_cast<const void*>(place), sizeof(value));
    // All exports begin with the same seven bytes.
    const bool is_ours = is_copy
                             ? (value ^ *reinterpret_cast<const uintptr_t*>(search.begin)) << 8 == 0
                             : value >= search.begin && value < search.end;
    if (!is_ours || ELF64_ST_TYPE(symbol.st_info) == STT_FUNC) continue;
    if (search.to_skip > 0) {
      --search.to_skip;
    } else if (search.count < search.found.size()) {
      search.found[search.count++] = {
          reinterpret_cast<void**>(place), tables.names + symbol.st_name, is_copy,
          place >= tables.read_only_begin && place < tables.read_only_end};
    }
  }
}

int visit(dl_phdr_info* object, size_t /*size*/, void* data) {
  Search& search = *static_cast<Search*>(data);
  search.loads = object->dlpi_adds;
  search.unloads = object->dlpi_subs;
  if (search.objects == 0 && search.loads == known_loads) return 1;
  const bool is_known = search.objects++ < known_objects && search.unloads == known_unloads;
  if (!is_known) search_object(*object, search);
  return 0;
}

bool is_variable(const void* address) {
  Dl_info info{};
  void* symbol = nullptr;
  return dladdr1(address, &info, &symbol, RTLD_DL_SYMENT) != 0 && symbol != nullptr &&
         ELF64_ST_TYPE(static_cast<const Elf64_Sym*>(symbol)->st_info) == STT_OBJECT;
}

// Returns whether it was one to a variable, and is now right.
bool repair(const Reference& reference) {
  void* variable = find_next(reference.name);
  if (variable == nullptr) variable = find_beside(reference.slot, reference.name);
  dlerror();
  if (!is_variable(variable)) return false;
  void* page = reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(reference.slot) & -kPageBytes);
  if (reference.is_read_only && mprotect(page, kPageBytes, PROT_READ | PROT_WRITE) != 0)
    return false;
  *reference.slot = reference.is_copy ? *static_cast<void**>(variable) : variable;
  if (reference.is_read_only) mprotect(page, kPageBytes, PROT_READ);
  return true;
}

}  // namespace

// A few at a time, because a look-up within the walk could deadlock.
void repair_variables(const void* begin, const void* end) {
  for (size_t left_alone = 0;;) {
    Search search{reinterpret_cast<uintptr_t>(begin), reinterpret_cast<uintptr_t>(end), left_alone};
    if (dl_iterate_phdr(visit, &search) != 0) return;
    for (const Reference& reference : std::span(search.found.data(), search.count)) {
      if (!repair(reference)) ++left_alone;
    }
    if (search.count == search.found.size()) continue;
    known_objects = search.objects;
    known_unloads = search.unloads;
    known_loads = search.loads;
    return;
  }
}

}  // namespace framelens::gl
