#include "overlay/stack_library.h"

#include <gmock/gmock.h>

#include "capture/batch.h"
#include "capture/writer.h"
#include "model/capture.h"

namespace framelens::overlay {
namespace {

std::string capture_of(const std::function<void(capture::Batch&)>& fill) {
  std::string bytes = capture::file_header();
  capture::Batch batch([&](const std::string& chunk) { bytes += chunk; });
  fill(batch);
  batch.flush();
  return bytes;
}

TEST(StackLibrary, GivesARecordItsWholeStackAndLeavesTheOthersOut) {
  StackLibrary library;
  library.add(capture_of([](capture::Batch& batch) {
    batch.add(capture::ModuleRow{1, "/game"});
    for (uint32_t id = 1; id <= 1000; ++id) {
      batch.add(capture::LocationRow{id, 1, id});
      batch.add(capture::StackRow{id, id == 1 ? 1 : id - 1, id});  // All are called by the first.
    }
  }));
  library.add(capture_of([](capture::Batch& batch) {
    batch.add(capture::FunctionRow{1, 1, "main"});
    batch.add(capture::FunctionRow{2, 1, "inlined"});
    batch.add(capture::FunctionRow{3, 1, "leaf"});
    batch.add(capture::FileRow{1, "leaf.c"});
    batch.add(capture::SymbolRow{1, 0, 1});
    batch.add(capture::SymbolRow{700, 0, 2, 1, 12});
    batch.add(capture::SymbolRow{700, 1, 3, 1, 30});
  }));
  const auto capture = model::load_bytes(library.complete(capture_of([](capture::Batch& batch) {
    batch.add(capture::SampleRow{5, 9, 9, 0, 700});
    batch.add(capture::FaultRow{6, 9, 9, 800});
    batch.add(capture::SampleRow{7, 9, 9, 0, 5000});
  })));
  ASSERT_TRUE(capture);
  const model::Profile& profile = capture->profile;
  std::vector<std::string> frames;
  profile.for_each_frame(
      profile.samples[0].stack, [&](const model::SourceFrame& frame, bool /*inlined*/) {
        frames.push_back(fmt::format("{} {}:{}", profile.functions[frame.function].name, frame.file,
                                     frame.line));
      });
  EXPECT_THAT(frames, testing::ElementsAre("inlined leaf.c:12", "leaf leaf.c:30", "main :0"));
  EXPECT_EQ(profile.stacks.size(), 1 + 3);
  EXPECT_EQ(profile.samples[1].stack, 0);
}

}  // namespace
}  // namespace framelens::overlay
