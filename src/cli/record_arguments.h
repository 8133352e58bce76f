// The flags that `record` and `overlay` share.
#pragma once

#include "cli/command.h"
#include "record/options.h"

namespace framelens::cli {

// Those that `session start` has too.
std::vector<Argument> source_arguments(bool& wait_when_full, size_t& ring_bytes,
                                       record::SampleOptions& sampling);

// The options must outlive the arguments.
void add_record_arguments(record::Options& options, std::vector<Argument>& arguments);

// Fails for flags that do not go together.
Status check_record_arguments(const record::Options& options);

}  // namespace framelens::cli
