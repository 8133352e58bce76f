#include "record/gpu/trust_cache.h"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>

namespace framelens::record {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view kDriver = "Vulkan Radeon  RX 7900 (RADV) 1002:744c";

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != text.npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

struct TrustCacheTest : testing::Test {
  static std::string new_folder() {
    std::string path = testing::TempDir() + "framelens-cache-XXXXXX";
    EXPECT_NE(mkdtemp(path.data()), nullptr);
    return path;
  }

  void SetUp() override {
    results.outcomes[0][0] = {Verdict::kTruthful, {1, 4.25, 4, 1}};
    results.outcomes[0][4] = {Verdict::kWrong, {0, 7.5, 1, 0.25}};
    results.outcomes[1][6] = {Verdict::kUnmeasured};
    ASSERT_TRUE(cache.store(kDriver, results));
    text = *read_file(path);
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  SelfTestResults load_from(const std::string& contents) const {
    std::ofstream(path) << contents;
    return cache.load(kDriver);
  }

  std::string folder = new_folder();
  TrustCache cache{{{"XDG_CACHE_HOME", folder + "/not/yet"}}};
  std::string path = cache.path_of(kDriver);
  SelfTestResults results;
  std::string text;
};

TEST_F(TrustCacheTest, KeepsEachDriverApart) {
  EXPECT_EQ(cache.load(kDriver), results);
  EXPECT_EQ(cache.load("Vulkan other"), SelfTestResults{});
  std::filesystem::copy(path, cache.path_of("Vulkan other"));
  EXPECT_EQ(cache.load("Vulkan other"), SelfTestResults{});
}

TEST_F(TrustCacheTest, AnyKeyStaysInTheFolder) {
  const std::string key = "../../\n\xff\t# " + std::string(2000, 'x');
  ASSERT_TRUE(cache.store(key, results));
  EXPECT_EQ(cache.load(key), results);
  EXPECT_EQ(std::filesystem::path(cache.path_of(key)).parent_path(), folder + "/not/yet/framelens");
}

TEST_F(TrustCacheTest, ReadsWhatAnEditorSaved) {
  EXPECT_EQ(load_from("\xef\xbb\xbf" + replaced(text, "\n", "\r\n")), results);
  EXPECT_EQ(load_from(replaced(text, "\n", " \n\n\t")), results);
  EXPECT_EQ(load_from(text.substr(0, text.size() - 1)), results);
}

TEST_F(TrustCacheTest, BelievesNothingOfADamagedFile) {
  for (size_t size = 0; size + 1 < text.size(); ++size) {
    EXPECT_EQ(load_from(text.substr(0, size)), SelfTestResults{}) << size;
  }
  for (const auto& [from, to] : {std::pair{"method ", "method 9"},
                                 {"wrong", "wrung"},
                                 {"7.50", "nan"},
                                 {"7.50", "7,50"},
                                 {"7.50:", ""},
                                 {"mixed", "submits"}}) {
    EXPECT_EQ(load_from(replaced(text, from, to)), SelfTestResults{}) << to;
  }
}

TEST_F(TrustCacheTest, DoesNotWaitOnAPipe) {
  std::filesystem::remove(path);
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  EXPECT_EQ(cache.load(kDriver), SelfTestResults{});
  ASSERT_TRUE(cache.store(kDriver, results));
  EXPECT_EQ(cache.load(kDriver), results);
}

TEST_F(TrustCacheTest, OneTestRunsAtATime) {
  auto first = cache.try_lock();
  ASSERT_TRUE(first);
  EXPECT_FALSE(cache.try_lock());
  first.reset();
  EXPECT_TRUE(cache.try_lock());
}

TEST_F(TrustCacheTest, SaysWhyItCannotStore) {
  for (const Environment& environment : {Environment{}, Environment{{"HOME", path}}}) {
    const TrustCache homeless(environment);
    EXPECT_TRUE(homeless.try_lock());
    const Status status = homeless.store(kDriver, results);
    ASSERT_FALSE(status);
    EXPECT_THAT(status.error().message, HasSubstr("set XDG_CACHE_HOME"));
  }
}

TEST(TrustCache, PassesOverARelativeCacheHome) {
  const TrustCache cache({{"XDG_CACHE_HOME", "cache"}, {"HOME", "/home/a"}});
  EXPECT_THAT(cache.path_of(kDriver), StartsWith("/home/a/.cache/framelens/Vulkan-Radeon-RX-7900"));
}

}  // namespace
}  // namespace framelens::record
