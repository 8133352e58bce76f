// Writes a capture in other tools' formats.
#pragma once

#include <span>

#include "analysis/query.h"

namespace framelens::exports {

// What a tree of stacks is made of.
enum class Stacks : uint8_t { kSamples, kZones, kCalls };

class Output;

struct Job {
  const analysis::Query& query;
  std::string title;
  std::optional<Stacks> stacks;  // By default the first kind that the capture has.
};

struct Format {
  std::string_view name;
  std::string_view description;
  std::vector<std::string_view> endings;  // Of file names.
  bool has_stacks;
  // Returns what it wrote, as in "1,204 samples".
  Result<std::string> (*write)(const Job& job, Output& output);
};

std::span<const Format> all_formats();

// Null if the name's ending tells none.
const Format* format_for_path(std::string_view path);

// The capture must be loaded with Spans::kEverything. On failure the file is as it was.
Result<std::string> export_file(const Job& job, const Format& format, const std::string& path);

}  // namespace framelens::exports
