// The events of a Chrome trace, one at a time, so that the file is never held as a tree.
#pragma once

#include <nlohmann/json.hpp>

#include <functional>

#include "convert/importer.h"

namespace framelens::convert {

// A double would round microseconds since 1970.
using TraceJson =
    nlohmann::basic_json<std::map, std::vector, std::string, bool, int64_t, uint64_t, long double>;

// Null if `object` is none, or has no such member.
const TraceJson& member_of(const TraceJson& object, const char* key);
// A string or a number as text. Anything else is empty.
std::string text_in(const TraceJson& value);
// From microseconds, which may be in a string. Nothing if a capture could not hold the time.
std::optional<int64_t> nanoseconds_in(const TraceJson& value);

bool is_chrome_trace(const Input& input);

// Returns a warning if the file ends in the middle of an event, or else empty text.
Result<std::string> for_each_trace_event(const Input& input,
                                         const std::function<void(const TraceJson&)>& visit);

}  // namespace framelens::convert
