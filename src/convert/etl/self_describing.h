// The schema that a TraceLogging event carries with it.
#pragma once

#include <optional>
#include <string_view>

#include "events/schema.h"

namespace framelens::convert::etl {

// Gives the name and the fields. An array whose size is in the payload gains a field before it,
// "NAME_count". Nothing if the metadata is malformed.
std::optional<events::EventSchema> read_event_metadata(std::string_view metadata);

}  // namespace framelens::convert::etl
