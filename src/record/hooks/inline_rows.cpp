#include "record/hooks/inline_rows.h"

#include "binary/symbolizer.h"
#include "capture/rows.h"

namespace framelens::record {

void write_inline_rows(const FunctionCatalog& catalog, const binary::SymbolSearch& search,
                       capture::Batch& batch) {
  using State = binary::InlineContainer::State;
  uint32_t first_id = 1;
  for (const auto& [module, called] : catalog.called()) {
    std::vector<uint64_t> addresses;
    for (const FunctionCatalog::Called& each : called) addresses.push_back(each.address);
    const binary::InlineSites found =
        binary::Symbolizer(module->image, search).inline_sites(addresses);
    for (uint32_t i = 0; i < found.functions.size(); ++i) {
      const binary::InlinedFunction& function = found.functions[i];
      batch.add(capture::InlineFunctionRow{first_id + i, module->row_id, function.function,
                                           function.parameters, function.scope_file});
      batch.flush_if_large();
    }
    capture::InlineCoverageRow coverage{module->row_id};
    for (size_t i = 0; i < called.size(); ++i) {
      const binary::InlineContainer& container = found.containers[i];
      if (container.state == State::kPart) continue;
      ++(container.state == State::kKnown && container.unnamed_sites == 0 ? coverage.known
                                                                          : coverage.unknown);
      for (const binary::InlineSite& site : container.sites) {
        const uint32_t via = site.parent ? first_id + container.sites[*site.parent].function : 0;
        batch.add(capture::InlineSiteRow{called[i].function, first_id + site.function, via,
                                         site.depth, found.files[site.file], site.line, site.column,
                                         site.code_bytes});
      }
      batch.flush_if_large();
    }
    batch.add(coverage);
    first_id += static_cast<uint32_t>(found.functions.size());
  }
}

}  // namespace framelens::record
