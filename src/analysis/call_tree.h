// Sampled stacks merged into a tree, from the outermost caller down or from the leaf up.
#pragma once

#include "analysis/sample_counts.h"
#include "analysis/table.h"

namespace framelens::analysis {

// A row a node, each before its children, the heaviest first. With `top`, only that many of the
// heaviest nodes, which always hang together.
Table call_tree(const model::Profile& profile, const SelectedSamples& samples, bool top_down,
                size_t top);

}  // namespace framelens::analysis
