#include "base/process.h"

#include <gtest/gtest.h>
#include <unistd.h>

namespace framelens {
namespace {

TEST(Process, StatSurvivesParenthesesInTheName) {
  const auto stat = parse_process_stat("12 (a) R (b) S 7 1 1 0 -1 0 0 0 0 0 30 4 0 0 20 0 1 0 5");
  ASSERT_TRUE(stat);
  EXPECT_EQ(stat->pid, 12);
  EXPECT_EQ(stat->name, "a) R (b");
  EXPECT_EQ(stat->parent, 7);
  EXPECT_EQ(stat->cpu_ticks, 34U);
}

TEST(Process, AProcessWithThreadsLeftIsNoZombie) {
  EXPECT_TRUE(parse_process_stat("1 (a) Z 7 1 1 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 5")->zombie);
  EXPECT_FALSE(parse_process_stat("1 (a) Z 7 1 1 0 -1 0 0 0 0 0 0 0 0 0 20 0 2 0 5")->zombie);
}

TEST(Process, MappingsKeepSpacesInPaths) {
  const auto mappings = parse_mappings(
      "1000-2000 r--p 00000000 08:01 5      /games/My Game/game\n"
      "2000-5000 r-xp 00001000 08:01 5      /games/My Game/game\n"
      "7000-8000 rwxp 00000000 00:00 0 \n");
  ASSERT_EQ(mappings.size(), 3U);
  EXPECT_EQ(mappings[1].path, "/games/My Game/game");
  EXPECT_EQ(mappings[1].end, 0x5000U);
  EXPECT_EQ(mappings[1].file_offset, 0x1000U);
  EXPECT_EQ(mappings[2].path, "");
  EXPECT_FALSE(mappings[0].executable);
  EXPECT_FALSE(mappings[2].read_only);
}

TEST(Process, FindsItselfBeneathItsParent) {
  EXPECT_TRUE(is_descendant(getpid(), getppid()));
  EXPECT_FALSE(is_descendant(getppid(), getpid()));
  EXPECT_EQ(outer_tid(getpid(), getpid()), getpid());
}

}  // namespace
}  // namespace framelens
