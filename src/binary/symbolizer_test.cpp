#include "binary/symbolizer.h"

#include <gtest/gtest.h>
#include <sys/stat.h>

#include <csignal>
#include <fstream>
#include <map>
#include <random>

#include "base/file.h"
#include "base/text.h"
#include "binary/call_frame_row.h"
#include "binary/demangle.h"
#include "binary/perf_map.h"
#include "binary/test_support.h"

namespace framelens::binary {
namespace {

using Detail = Symbolizer::Detail;

struct Place {
  uint64_t address;
  uint32_t line;
};
using Places = std::map<std::string, Place>;

Places probed;

Dl_info module_of(const void* address) {
  Dl_info info{};
  dladdr(address, &info);
  return info;
}

uint64_t address_in_module(const void* address) {
  return static_cast<const char*>(address) - static_cast<char*>(module_of(address).dli_fbase);
}

void probe(const char* label, int line) {
  probed[label] = {address_in_module(__builtin_return_address(0)) - 1, static_cast<uint32_t>(line)};
}

// Runs a build of fixtures/names.cpp or scopes.cpp, which reports its own addresses and lines.
Places places_in(const std::string& name) {
  load_function<void(decltype(&probe), int)>(fixture(name), "run")(probe, 1);
  return std::exchange(probed, {});
}

// The functions at an address, innermost first.
std::string names_at(Symbolizer& symbolizer, uint64_t address) {
  std::vector<std::string> names;
  for (const SourceFrame& frame : symbolizer.resolve(address)) names.push_back(frame.function);
  return join(names, " < ");
}

constexpr const char* kInlineChain = "game::inner < game::middle < game::outer";

void expect_full_detail(Symbolizer& symbolizer, const Places& places) {
  ASSERT_EQ(symbolizer.detail(), Detail::kDebugInfo);
  const std::string hidden = "game::(anonymous namespace)::";
  const std::string callback = "(void (*)(char const*, int)";
  const std::vector<std::array<std::string, 3>> expected = {
      {"constructor", "game::Body::Body", callback + ")"},
      {"call operator", "game::Body::operator()", callback + ") const"},
      {"less", "game::Body::operator<", callback + ") const"},
      {"template", "game::scale<float, 3>", callback + ", float)"},
      {"inner", kInlineChain, callback + ", int, int)"},
      {"only inlined", hidden + "Hidden::visit < run",
       callback + ", game::Body const&, unsigned long) const"},
      {"inlined copy", hidden + "both_ways < run", callback + ", char const*)"},
      {"out-of-line copy", hidden + "both_ways", callback + ", char const*)"},
      {"cold part", "run", ""},
  };
  for (const auto& [label, names, parameters] : expected) {
    const Place place = places.at(label);
    ASSERT_EQ(names_at(symbolizer, place.address), names);
    const SourceFrame frame = symbolizer.resolve(place.address).front();
    EXPECT_EQ(frame.parameters, parameters) << label;
    EXPECT_EQ(frame.line, place.line) << label;
    EXPECT_TRUE(frame.file.ends_with("binary/fixtures/names.cpp")) << frame.file;
    EXPECT_EQ(frame.scope_file, names.starts_with(hidden) ? frame.file : "") << label;
  }
  const auto chain = symbolizer.resolve(places.at("inner").address);
  EXPECT_EQ(chain[1].line, places.at("inner, line of middle").line);
  EXPECT_EQ(chain[2].line, places.at("inner, line of outer").line);

  const std::string lambda = names_at(symbolizer, places.at("lambda").address);
  const std::string scope = "game::lambdas" + callback + ")::";
  EXPECT_TRUE(lambda == scope + "{lambda(int)#1}::operator()" ||  // GCC
              lambda == scope + "$_0::operator()")                // Clang
      << lambda;
}

TEST(Symbolizer, ReadsTheDwarfOfEveryBuild) {
  for (const char* name : {"names", "names_dwarf4", "names_dwarf64", "names_lto", "names_split",
                           "names_split4", "names_clang", "names_clang_split"}) {
    SCOPED_TRACE(name);
    Symbolizer symbolizer(must_open(fixture(name)), {});
    expect_full_detail(symbolizer, places_in(name));
    EXPECT_EQ(symbolizer.debug_file(), fixture(name));
  }
}

// The innermost function at an address, and the name of its scope file.
std::string scoped_name_at(Symbolizer& symbolizer, uint64_t address) {
  const SourceFrame frame = symbolizer.resolve(address).at(0);
  return fmt::format("{} [{}]", frame.function, file_name_of(frame.scope_file));
}

void expect_scopes(Symbolizer& symbolizer, const Places& places) {
  const std::map<std::string, std::string> expected = {
      {"static", "update [scopes.cpp]"},
      {"other static", "update [scopes_other.cpp]"},
      {"anonymous", "(anonymous namespace)::step [scopes.cpp]"},
      {"other anonymous", "(anonymous namespace)::step [scopes_other.cpp]"},
      {"cold part", "run []"},
      {"coroutine", "ai::think []"},
      {"static coroutine", "ai::dream [scopes.cpp]"},
      {"region", "ai::spread []"},
  };
  for (const auto& [label, name] : expected) {
    EXPECT_EQ(scoped_name_at(symbolizer, places.at(label).address), name);
  }
  if (symbolizer.detail() != Detail::kDebugInfo) return;

  for (const char* label : {"header", "header, out of line", "other header"}) {
    const SourceFrame frame = symbolizer.resolve(places.at(label).address).at(0);
    EXPECT_EQ(frame.scope_file, frame.file) << label;
    EXPECT_TRUE(frame.scope_file.ends_with("binary/fixtures/scopes.h")) << frame.scope_file;
  }
  EXPECT_EQ(names_at(symbolizer, places.at("typedef").address), "Plain::go < run");
  for (const auto& [label, pattern] :
       std::map<std::string, std::string>{{"generic", "{{lambda(auto):{}}}::operator()<int>"},
                                          {"first", "{{lambda():{}:5}}::operator()"},
                                          {"second", "{{lambda():{}:51}}::operator()"}}) {
    const Place place = places.at(label);
    EXPECT_EQ(scoped_name_at(symbolizer, place.address),
              "lambdas(void (*)(char const*, int))::" +
                  fmt::format(fmt::runtime(pattern), place.line) + " [scopes.cpp]");
  }
}

TEST(Symbolizer, TellsNamesakesApartAndNamesWhatGccMakes) {
  for (const char* name : {"scopes", "scopes_dwarf4", "scopes_lto", "scopes_split",
                           "scopes_symbols", "scopes_folded"}) {
    SCOPED_TRACE(name);
    Symbolizer symbolizer(must_open(fixture(name)), {});
    expect_scopes(symbolizer, places_in(name));
  }
}

TEST(Symbolizer, TakesNameAndLineFromOneOfTwoFoldedFunctions) {
  const Places places = places_in("scopes_folded");
  ASSERT_EQ(places.at("Left").address, places.at("Right").address);
  Symbolizer symbolizer(must_open(fixture("scopes_folded")), {});
  const SourceFrame frame = symbolizer.resolve(places.at("Left").address).at(0);
  const std::string side = frame.line == places.at("Left").line ? "Left" : "Right";
  EXPECT_EQ(frame.function, "(anonymous namespace)::" + side + "::twin");
  EXPECT_EQ(frame.line, places.at(side).line);
}

TEST(Symbolizer, PrefersTheAliasThatProgramsCall) {
  for (const char* name : {"malloc", "free", "puts", "nanosleep"}) {
    const char* function = load_function<char>("libc.so.6", name);
    Symbolizer symbolizer(must_open(module_of(function).dli_fname), {});
    EXPECT_EQ(symbolizer.resolve(address_in_module(function)).back().function, name);
  }
}

TEST(Symbolizer, NamesTheVdso) {
  const auto image = ElfImage::vdso();
  ASSERT_TRUE(image);
  Symbolizer symbolizer(*image, {});
  const char* function = load_function<char>("linux-vdso.so.1", "__vdso_clock_gettime");
  EXPECT_EQ(symbolizer.resolve(address_in_module(function)).back().function, "clock_gettime");
}

// Each test gets a folder holding game.so, a copy of the first fixture.
class Files : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(folder.data()), nullptr);
    shell("cp " + fixture("names") + " game.so");
  }
  void TearDown() override { shell("rm -r " + folder); }

  void shell(const std::string& command) const {
    ASSERT_EQ(std::system(("cd " + folder + " && " + command).c_str()), 0) << command;
  }

  void split_game() const {
    shell("objcopy --only-keep-debug --compress-debug-sections=zstd game.so game.debug");
    shell("objcopy --strip-all --add-gnu-debuglink=game.debug game.so");
  }

  Symbolizer game(const SymbolSearch& search = {}) const {
    return {must_open(folder + "/game.so"), search};
  }

  std::string folder = testing::TempDir() + "framelens-XXXXXX";
  const Places places = places_in("names");
  const uint64_t inner = places.at("inner").address;
  const std::string id = must_open(fixture("names"))->build_id();
};

TEST_F(Files, OpensOnlyRegular64BitElfFiles) {
  shell("mkfifo fifo && : > empty && echo text > text && head -c 100 game.so > short");
  shell("objcopy -I binary -O elf32-i386 text old");
  for (const char* name : {"fifo", "empty", "text", "short", "old", "absent", "."}) {
    EXPECT_FALSE(ElfImage::open(folder + "/" + name)) << name;
  }
  shell("readelf -n game.so | grep -q 'Build ID: " + id + "$'");
}

TEST_F(Files, AgreesWithAddr2lineOnEveryAddress) {
  Symbolizer symbolizer = game();
  const auto image = must_open(fixture("names"));
  CallFrameTable functions(*image);
  const Section text = *image->section(".text");
  std::string addresses;
  std::string lines;
  for (uint64_t address = text.address; address < text.address + text.size; ++address) {
    if (!functions.find(address)) continue;
    addresses += fmt::format(" {:x}", address);
    for (const SourceFrame& frame : symbolizer.resolve(address)) {
      lines += fmt::format("{}:{}\n", file_name_of(frame.file), frame.line);
    }
  }
  shell("addr2line -ise game.so" + addresses + " | cut -d' ' -f1 > lines");
  EXPECT_GT(lines.size(), 1000U);
  EXPECT_EQ(lines, *read_file(folder + "/lines"));
}

TEST_F(Files, FindsTheDebugFileInEachPlace) {
  split_game();
  std::string place = "game.debug";
  const std::string by_id = "symbols/.build-id/" + id.substr(0, 2) + "/" + id.substr(2) + ".debug";
  for (const std::string& next :
       {std::string(".debug/game.debug"), "symbols" + folder + "/game.debug", by_id,
        std::string("symbols/game.so"), std::string("game.debug")}) {
    shell(fmt::format("mkdir -p $(dirname {1}) && mv {0} {1}", place, next));
    place = next;
    Symbolizer symbolizer = game({.debug_folders = {folder + "/symbols"}});
    expect_full_detail(symbolizer, places);
    EXPECT_TRUE(symbolizer.debug_file().ends_with(place));
  }
  shell("cp " + fixture("names_lto") + " game.debug");
  EXPECT_EQ(game().detail(), Detail::kDynamicSymbols);
}

TEST_F(Files, VerifiesADebugLinkByItsChecksum) {
  shell("cp " + fixture("names_no_id") + " game.so");
  split_game();
  EXPECT_EQ(game().detail(), Detail::kDebugInfo);
  shell("echo >> game.debug");
  EXPECT_EQ(game().detail(), Detail::kDynamicSymbols);
}

TEST_F(Files, FollowsDwzToItsSharedFile) {
  shell("cp game.so twin.so && dwz -m shared.debug -r game.so twin.so");
  Symbolizer symbolizer = game();
  expect_full_detail(symbolizer, places);
  shell("rm shared.debug");
  Symbolizer without = game();
  EXPECT_EQ(without.resolve(inner).back().function, "game::outer");
  EXPECT_EQ(without.resolve(inner).back().line, places.at("inner, line of outer").line);
}

TEST_F(Files, KeepsScopeFilesThroughDwz) {
  for (const char* name : {"scopes", "scopes_dwarf4"}) {
    SCOPED_TRACE(name);
    shell("cp " + fixture(name) + " game.so");
    shell("cp game.so twin.so && dwz -m shared.debug -r game.so twin.so");
    Symbolizer symbolizer = game();
    expect_scopes(symbolizer, places_in(name));
  }
}

TEST_F(Files, AsksDebuginfodOnlyWhenTold) {
  split_game();
  shell(
      fmt::format("mkdir -p server/buildid/{0} && mv game.debug server/buildid/{0}/debuginfo", id));
  setenv("DEBUGINFOD_CACHE_PATH", (folder + "/cache").c_str(), 1);
  setenv("DEBUGINFOD_URLS", ("file://" + folder + "/server").c_str(), 1);
  EXPECT_EQ(game().detail(), Detail::kDynamicSymbols);
  EXPECT_EQ(game({.use_debuginfod = true, .cancelled = [] { return true; }}).detail(),
            Detail::kDynamicSymbols);
  Symbolizer symbolizer = game({.use_debuginfod = true});
  expect_full_detail(symbolizer, places);
  unsetenv("DEBUGINFOD_URLS");
}

TEST_F(Files, FallsBackToSymbolsAndThenToFunctionBounds) {
  const uint64_t hidden = places.at("out-of-line copy").address;
  shell("strip --strip-debug game.so && cp game.so symbols.so && strip game.so");
  Symbolizer symbols(must_open(folder + "/symbols.so"), {});
  EXPECT_EQ(symbols.detail(), Detail::kSymbols);
  EXPECT_EQ(symbols.debug_file(), "");
  EXPECT_EQ(names_at(symbols, inner), "game::outer");
  EXPECT_EQ(names_at(symbols, places.at("cold part").address), "run");
  EXPECT_EQ(names_at(symbols, hidden), "game::(anonymous namespace)::both_ways");

  Symbolizer stripped = game();
  EXPECT_EQ(names_at(stripped, inner), "game::outer");
  shell("nm symbols.so | sed -n 's/^0*\\([^ ]*\\) .*both_ways.*/game.so+0x\\1/p' > name");
  EXPECT_EQ(names_at(stripped, hidden) + "\n", *read_file(folder + "/name"));
  EXPECT_EQ(names_at(stripped, 0x10), "");
}

TEST_F(Files, SurvivesDeletionAndIgnoresNewContents) {
  const std::map<std::string, std::string> names_after = {
      {"rm game.so", kInlineChain},
      {"cp " + fixture("names_lto") + " new.so && mv new.so game.so", kInlineChain},
      {": > game.so", ""},
      {"truncate -s 4096 game.so", ""},
      {"cat " + fixture("names_lto") + " > game.so", ""},
      {"sed s/inner/wrong/g game.so > new.so && cat new.so > game.so", ""},
  };
  for (const auto& [change, names] : names_after) {
    shell("cp " + fixture("names") + " game.so && touch -d yesterday game.so");
    Symbolizer unused = game();
    Symbolizer used = game();
    EXPECT_EQ(names_at(used, places.at("less").address), "game::Body::operator<");
    shell(change);
    EXPECT_EQ(names_at(used, inner), names) << change;
    EXPECT_EQ(names_at(unused, inner), names) << change;
  }
}

TEST_F(Files, KeepsUsingASeparateDebugFileWhenTheModuleIsOverwritten) {
  split_game();
  Symbolizer symbolizer = game();
  EXPECT_EQ(symbolizer.detail(), Detail::kDebugInfo);
  shell(": > game.so");
  EXPECT_EQ(names_at(symbolizer, inner), kInlineChain);
  shell(": > game.debug");
  EXPECT_EQ(names_at(symbolizer, inner), "");
}

TEST_F(Files, LeavesOtherBusErrorsFatal) { EXPECT_DEATH(raise(SIGBUS), ""); }

TEST_F(Files, SurvivesCorruption) {
  std::mt19937 random(1);
  const std::array<std::string, 6> names = {"names",        "names_lto", "names_clang",
                                            "names_dwarf4", "scopes",    "scopes_folded"};
  int still_named = 0;
  for (int round = 0; round < 900; ++round) {
    const std::string& name = names[round % names.size()];
    std::string bytes = *read_file(fixture(name));
    for (auto left = random() % 100; left > 0; --left) {
      bytes[random() % bytes.size()] = static_cast<char>(random() % 2 ? random() : 0xff);
    }
    std::ofstream(folder + "/game.so") << bytes;
    const auto image = ElfImage::open(folder + "/game.so");
    if (!image) continue;
    Symbolizer symbolizer(*image, {});
    CallFrameTable table(**image);
    for (const auto& [label, place] : places_in(name)) {
      still_named += names_at(symbolizer, place.address) == kInlineChain;
      const auto description = table.find(place.address);
      FrameState frame{.known = ~0U};
      if (const auto row = description ? row_at(*description, place.address) : std::nullopt) {
        apply_row(*row, {0, (*image)->bytes()}, frame);
      }
    }
  }
  EXPECT_GT(still_named, 100);
}

TEST_F(Files, FollowsAGrowingPerfMap) {
  PerfMap map(folder + "/map");
  const auto after = [&](const std::string& command) {
    shell(command);
    map.refresh();
  };
  after("mkfifo map");
  EXPECT_EQ(map.resolve(0x1000), std::nullopt);
  after(R"(rm map; printf '1000 100 Player::Update (int)\nnonsense\n0x1040 0x10 la' > map)");
  EXPECT_EQ(map.resolve(0x1040), "Player::Update (int)");
  EXPECT_EQ(map.resolve(0x1100), std::nullopt);
  after("echo ter >> map");
  EXPECT_EQ(map.resolve(0x103f), "Player::Update (int)");
  EXPECT_EQ(map.resolve(0x1040), "later");
  EXPECT_EQ(map.resolve(0x1050), "Player::Update (int)");
  after("echo 2000 1 anew > map");
  EXPECT_EQ(map.resolve(0x1040), std::nullopt);
  EXPECT_EQ(map.resolve(0x2000), "anew");
  after("printf '3000 1 unended' >> map");
  map.refresh(true);
  EXPECT_EQ(map.resolve(0x3000), "unended");
}

TEST(Demangle, SplitsNameFromParameters) {
  const std::string long_name(2000, 'x');
  const std::vector<std::array<std::string, 3>> cases = {
      {"main", "main", ""},
      {"parse.constprop.0.isra.0.cold", "parse", ""},
      {"parse.lto_priv.0", "parse", ""},
      {"memcpy@@GLIBC_2.14", "memcpy", ""},
      {"runtime.main", "runtime.main", ""},
      {"_Zbroken", "_Zbroken", ""},
      {"_Z4stepi.part.0", "step", "(int)"},
      {"_ZL4stepi.llvm.123456", "step", "(int)"},
      {"_ZNKR1A3getB5cxx11Ev", "A::get", "() const &"},
      {"_ZN1AclEv", "A::operator()", "()"},
      {"_ZNK1AcvbEv", "A::operator bool", "() const"},
      {"_ZlsR1Ai", "operator<<", "(A&, int)"},
      {"_Znwm", "operator new", "(unsigned long)"},
      {"_Z4pickIiEPFvT_ES0_", "pick<int>", "(int)"},
      {"_Z4callIFviEEvPT_", "call<void (int)>", "(void (*)(int))"},
      {"_ZZ4mainENKUliE_clEi", "main::{lambda(int)#1}::operator()", "(int) const"},
      {"_Z3ompv._omp_fn.0", "omp", "()"},
      {"_ZN2ai5thinkEPZNS_5thinkEiE20_ZN2ai5thinkEi.Frame.actor", "ai::think", "(int)"},
      {"_ZN2ai1M1mEPZNS0_1mEiE18_ZN2ai1M1mEi.Frame.destroy.cold", "ai::M::m", "(int)"},
      {"_ZThn8_N1A3runEv", "non-virtual thunk to A::run", "()"},
      {"_Z2000" + long_name + "v", long_name, "()"},
  };
  for (const auto& [symbol, function, parameters] : cases) {
    EXPECT_EQ(demangle(symbol).function, function);
    EXPECT_EQ(demangle(symbol).parameters, parameters) << symbol;
  }
}

}  // namespace
}  // namespace framelens::binary
