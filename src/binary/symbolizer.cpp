#include "binary/symbolizer.h"

#include <elf.h>

#include "base/text.h"
#include "binary/call_frame_table.h"
#include "binary/debug_info.h"
#include "binary/plt_stubs.h"

namespace framelens::binary {

class Symbolizer::Sources {
 public:
  Sources(std::shared_ptr<const ElfImage> image, SymbolSearch search)
      : image_(std::move(image)), search_(std::move(search)), stubs_(*image_), frames_(*image_) {
    if (!DebugSection::exists(*image_, ".debug_info"))
      separate_ = find_debug_file(*image_, search_);
    read_symbols();
    debug_info_.emplace(separate_ ? separate_ : image_, symbols_, search_);
    if (debug_info_->empty()) debug_info_.reset();
  }

  std::vector<SourceFrame> resolve(uint64_t address) {
    if (stale_) return {};
    std::vector<SourceFrame> frames;
    if (debug_info_) frames = debug_info_->resolve(address);
    const bool needs_symbol = frames.empty() || frames.back().function.empty();
    if (needs_symbol) {
      SourceFrame named = frame_without_dwarf(address);
      if (frames.empty()) frames.emplace_back();
      frames.back().function = std::move(named.function);
      frames.back().parameters = std::move(named.parameters);
      frames.back().scope_file = std::move(named.scope_file);
    }
    if (!still_good(needs_symbol) || frames.back().function.empty()) return {};
    return frames;
  }

  InlineSites inline_sites(std::span<const uint64_t> entries) {
    if (debug_info_) {
      InlineSites found = find_inline_sites(*debug_info_, entries);
      if (still_good(false)) return found;
    }
    InlineSites none;
    for (const uint64_t entry : entries) none.containers.push_back({.entry = entry});
    return none;
  }

  Detail detail() const { return debug_info_ ? Detail::kDebugInfo : symbol_detail_; }

  std::string debug_file() const {
    return debug_info_ ? (separate_ ? separate_ : image_)->path() : "";
  }

 private:
  // Asked last, so that it covers all that was read. A separate debug file stays good when the
  // module itself is overwritten.
  bool still_good(bool needed_symbol) {
    if (separate_ && !separate_->unchanged()) stale_ = true;
    const bool image_was_read = needed_symbol || !separate_ || !symbols_are_separate_;
    if (image_was_read && !image_stale_ && !image_->unchanged()) image_stale_ = true;
    return !stale_ && !(image_was_read && image_stale_);
  }

  void read_symbols() {
    if (separate_) symbols_ = SymbolTable(*separate_, SHT_SYMTAB);
    symbols_are_separate_ = !symbols_.empty();
    if (symbols_.empty()) symbols_ = SymbolTable(*image_, SHT_SYMTAB);
    symbol_detail_ = Detail::kSymbols;
    if (!symbols_.empty()) return;
    symbols_ = SymbolTable(*image_, SHT_DYNSYM);
    symbol_detail_ = symbols_.empty() ? Detail::kNone : Detail::kDynamicSymbols;
  }

  SourceFrame frame_of(const Symbol& symbol) {
    FunctionName name = demangle(symbol.name);
    return {.function = std::move(name.function),
            .parameters = std::move(name.parameters),
            .scope_file = std::string(symbols_.scope_file(symbol))};
  }

  SourceFrame frame_without_dwarf(uint64_t address) {
    if (const auto target = stubs_.target_of(address, symbols_)) {
      FunctionName name = demangle(*target);
      return {name.function + "@plt", std::move(name.parameters)};
    }
    const auto symbol = symbols_.find(address);
    if (symbol && symbol->sized) return frame_of(*symbol);
    // A symbol without a size reaches no further than the function it starts. If that is unknown,
    // it reaches the next symbol, provided that none were stripped.
    const auto function = frames_.find(address);
    if (symbol &&
        (function ? function->code.start <= symbol->start : symbol_detail_ == Detail::kSymbols)) {
      return frame_of(*symbol);
    }
    if (!function) return {};
    return {fmt::format("{}+{:#x}", file_name_of(image_->path()), function->code.start)};
  }

  std::shared_ptr<const ElfImage> image_;
  std::shared_ptr<const ElfImage> separate_;  // The debug file, if it is not the image.
  SymbolSearch search_;
  PltStubs stubs_;
  CallFrameTable frames_;
  SymbolTable symbols_;
  Detail symbol_detail_ = Detail::kNone;
  bool symbols_are_separate_ = false;
  std::optional<DebugInfo> debug_info_;
  // Once set these stay set, since the indexes may have been built from the wrong bytes.
  bool stale_ = false;
  bool image_stale_ = false;
};

Symbolizer::Symbolizer(std::shared_ptr<const ElfImage> image, const SymbolSearch& search)
    : image_(std::move(image)), search_(search) {}
Symbolizer::Symbolizer(Symbolizer&&) noexcept = default;
Symbolizer& Symbolizer::operator=(Symbolizer&&) noexcept = default;
Symbolizer::~Symbolizer() = default;

std::vector<SourceFrame> Symbolizer::resolve(uint64_t address) {
  return sources().resolve(address);
}

InlineSites Symbolizer::inline_sites(std::span<const uint64_t> entries) {
  return sources().inline_sites(entries);
}

Symbolizer::Detail Symbolizer::detail() { return sources().detail(); }

std::string Symbolizer::debug_file() { return sources().debug_file(); }

Symbolizer::Sources& Symbolizer::sources() {
  if (!sources_) sources_ = std::make_unique<Sources>(image_, search_);
  return *sources_;
}

}  // namespace framelens::binary
