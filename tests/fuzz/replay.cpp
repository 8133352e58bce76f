// Stands in for libFuzzer in ordinary builds: runs the target on each file that is named.

#include "targets.h"

// NOLINTNEXTLINE(bugprone-exception-escape): one that escapes is a finding.
int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    const auto bytes = framelens::read_file(argv[i]);
    framelens::fuzz::require(static_cast<bool>(bytes), "an input cannot be read");
    (void)std::fprintf(stderr, "Running: %s\n", argv[i]);
    LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(bytes->data()), bytes->size());
  }
}
