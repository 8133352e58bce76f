// SVG that stands by itself or within a page. It has no script.
#pragma once

#include "exports/stack_tree.h"

namespace framelens::exports {

// Any bytes as text for XML or HTML, also within an attribute.
std::string markup_text(std::string_view text);

std::string flame_graph(const StackTree& tree, std::string_view title);

// The selected frames after start-up. Empty if there are none.
std::string frame_chart(const analysis::Query& query);

}  // namespace framelens::exports
