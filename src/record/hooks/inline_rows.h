// Writes what was inlined into the hooked functions that were called.
#pragma once

#include "record/hooks/function_catalog.h"

namespace framelens::record {

void write_inline_rows(const FunctionCatalog& catalog, const binary::SymbolSearch& search,
                       capture::Batch& batch);

}  // namespace framelens::record
