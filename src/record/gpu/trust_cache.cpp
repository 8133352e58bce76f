#include "record/gpu/trust_cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <cmath>
#include <cstdio>
#include <sstream>

#include "base/text.h"

namespace framelens::record {
namespace {

// Results also depend on where the layer and the preload put their timestamps, hence the release.
constexpr std::string_view kMethod = "3 of framelens " FRAMELENS_VERSION;
constexpr std::string_view kHeading =
    "# What the GPU self-test found. 'framelens doctor --retest' writes it anew.\n"
    "# Results are: mode, check, verdict, and what the driver reported for work of 1:4:4:1.\n";
constexpr std::array<std::string_view, 4> kVerdictNames{"open", "unmeasured", "truthful", "wrong"};
constexpr off_t kMostBytes = 64 << 10;

using Words = std::vector<std::string>;

Words words_of(std::string_view line) {
  std::istringstream stream{std::string(line)};
  Words words;
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

std::string method_line() { return fmt::format("method {}\n", kMethod); }
std::string driver_line(std::string_view driver) {
  return fmt::format("driver {}\n", printable(driver));
}

template <size_t kSize>
std::optional<size_t> index_of(const std::array<std::string_view, kSize>& names,
                               std::string_view name) {
  const size_t index = std::ranges::find(names, name) - names.begin();
  return index < kSize ? std::optional(index) : std::nullopt;
}

bool parse_units(std::string_view text, Outcome& outcome) {
  const std::vector<std::string_view> numbers = split(text, ':');
  if (numbers.size() != outcome.units.size()) return false;
  for (size_t i = 0; i < numbers.size(); ++i) {
    double& value = outcome.units[i];
    const auto [stop, error] = std::from_chars(numbers[i].begin(), numbers[i].end(), value);
    if (error != std::errc() || stop != numbers[i].end() || !std::isfinite(value)) return false;
  }
  return true;
}

bool parse_result(const Words& words, SelfTestResults& results) {
  if (words.size() != 4) return false;
  const auto mode = index_of(kModeNames, words[0]);
  const auto check = index_of(kCheckNames, words[1]);
  const auto verdict = index_of(kVerdictNames, words[2]);
  if (!mode || !check || !verdict) return false;
  Outcome& outcome = results.outcomes[*mode][*check];
  const Verdict earlier = std::exchange(outcome.verdict, static_cast<Verdict>(*verdict));
  if (earlier != Verdict::kOpen) return false;
  return outcome.verdict == Verdict::kUnmeasured ? words[3] == "-" : parse_units(words[3], outcome);
}

SelfTestResults parse(std::string text, std::string_view driver) {
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  std::ranges::replace(text, '\r', '\n');
  std::vector<Words> lines;
  for (const std::string_view line : split(text, '\n')) {
    Words words = words_of(line);
    if (!words.empty() && !words[0].starts_with('#')) lines.push_back(std::move(words));
  }
  if (lines.size() < 3 || lines[0] != words_of(method_line()) ||
      lines[1] != words_of(driver_line(driver)) || lines.back() != Words{"end"}) {
    return {};
  }
  SelfTestResults results;
  for (size_t i = 2; i + 1 < lines.size(); ++i) {
    if (!parse_result(lines[i], results)) return {};
  }
  return results;
}

std::string text_of(std::string_view driver, const SelfTestResults& results) {
  std::string text = std::string(kHeading) + method_line() + driver_line(driver);
  for (size_t mode = 0; mode < kModeNames.size(); ++mode) {
    for (size_t check = 0; check < kCheckNames.size(); ++check) {
      const auto& [verdict, units] = results.outcomes[mode][check];
      if (verdict == Verdict::kOpen) continue;
      text += fmt::format(
          "{:8} {:10} {:10} {}\n", kModeNames[mode], kCheckNames[check],
          kVerdictNames[static_cast<size_t>(verdict)],
          verdict == Verdict::kUnmeasured
              ? "-"
              : fmt::format("{:.2f}:{:.2f}:{:.2f}:{:.2f}", units[0], units[1], units[2], units[3]));
    }
  }
  return text + "end\n";
}

// The XDG Base Directory Specification asks for this mode. A failure shows when the folder is used.
void make_folders(const std::string& path) {
  for (size_t end = 0; end != path.npos;) {
    end = path.find('/', end + 1);
    mkdir(path.substr(0, end).c_str(), 0700);
  }
}

}  // namespace

TrustCache::TrustCache(const Environment& environment) {
  for (const auto& [name, rest] : {std::pair{"HOME", "/.cache"}, {"XDG_CACHE_HOME", ""}}) {
    const auto found = environment.find(name);
    if (found == environment.end() || !found->second.starts_with('/')) continue;
    folder_ = found->second + rest + "/framelens";
  }
}

std::string TrustCache::path_of(std::string_view driver) const {
  std::string name;
  for (const char letter : driver.substr(0, 40)) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0) {
      name += letter;
    } else if (!name.empty() && !name.ends_with('-')) {
      name += '-';
    }
  }
  if (!name.empty() && !name.ends_with('-')) name += '-';
  return fmt::format("{}/{}{:016x}.txt", folder_, name, XXH3_64bits(driver.data(), driver.size()));
}

// The thread that drains the rings calls this, so it must not wait on a pipe or read a huge file.
SelfTestResults TrustCache::load(std::string_view driver) const {
  if (folder_.empty()) return {};
  const UniqueFd file(open(path_of(driver).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode) ||
      status.st_size > kMostBytes) {
    return {};
  }
  const auto text = read_all(file.get());
  return text ? parse(*text, driver) : SelfTestResults{};
}

Status TrustCache::store(std::string_view driver, const SelfTestResults& results) const {
  constexpr std::string_view kRemedy = "set XDG_CACHE_HOME to a folder that you can write";
  if (folder_.empty()) return fail("there is no home folder: {}", kRemedy);
  make_folders(folder_);
  const std::string path = path_of(driver);
  std::string draft = path + ".XXXXXX";
  const UniqueFd file(mkostemp(draft.data(), O_CLOEXEC));
  Status status = file ? write_all(file.get(), text_of(driver, results)) : Error{errno_text(errno)};
  if (status && std::rename(draft.c_str(), path.c_str()) != 0) status = Error{errno_text(errno)};
  if (status) return {};
  if (file) unlink(draft.c_str());
  return fail("cannot write {}: {}; {}", printable(path), status.error().message, kRemedy);
}

std::optional<UniqueFd> TrustCache::try_lock() const {
  if (folder_.empty()) return UniqueFd();
  make_folders(folder_);
  UniqueFd folder(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (flock(folder.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return std::nullopt;
  return folder;
}

}  // namespace framelens::record
