#include "binary/inline_sites.h"

#include <elf.h>
#include <gtest/gtest.h>

#include <cstdio>
#include <fstream>
#include <map>
#include <random>
#include <set>

#include "base/file.h"
#include "base/text.h"
#include "binary/symbol_table.h"
#include "binary/symbolizer.h"
#include "binary/test_support.h"

namespace framelens::binary {
namespace {

using State = InlineContainer::State;
using Texts = std::vector<std::string>;

const Texts kGccBuilds = {"inlines", "inlines_dwarf4", "inlines_lto", "inlines_split"};
const Texts kClangBuilds = {"inlines_clang", "inlines_clang_dwarf4", "inlines_clang_lto"};

Texts all_builds() {
  Texts builds = kGccBuilds;
  builds.insert(builds.end(), kClangBuilds.begin(), kClangBuilds.end());
  return builds;
}

std::string output_of(const std::string& command) {
  FILE* pipe = popen(command.c_str(), "r");
  std::string output;
  for (int byte = 0; pipe && (byte = getc(pipe)) != EOF;) output += static_cast<char>(byte);
  EXPECT_TRUE(pipe && pclose(pipe) == 0) << command;
  return output;
}

uint64_t hex(std::string_view text) { return std::stoull(std::string(text), nullptr, 16); }

// The sites of all functions of a build of fixtures/inlines.cpp, or of `copy` of one.
struct Module {
  explicit Module(const std::string& build, const std::string& copy = "")
      : image(must_open(copy.empty() ? fixture(build) : copy)), symbolizer(image, {}) {
    const std::string listing = output_of("nm --defined-only " + fixture(build));
    for (const std::string_view line : split(listing, '\n')) {
      if (line[17] != 't' && line[17] != 'T') continue;
      symbols.emplace(line.substr(19), hex(line));
      if (std::ranges::count(entries, hex(line)) == 0) entries.push_back(hex(line));
    }
    found = symbolizer.inline_sites(entries);
  }

  const InlineContainer& at(const std::string& symbol) const {
    return found.containers.at(std::ranges::find(entries, symbols.at(symbol)) - entries.begin());
  }

  const InlinedFunction& callee(const InlineSite& site) const {
    return found.functions.at(site.function);
  }

  // Each site as its function and the comment on its line, with a dot for each level of depth.
  std::string describe(const InlineContainer& container) const {
    if (container.state != State::kKnown) return "unknown";
    Texts rows;
    for (const InlineSite& site : container.sites) {
      const std::string source = *read_file(found.files.at(site.file));
      const std::string_view line = split(source, '\n').at(site.line - 1);
      rows.push_back(fmt::format("{}{} [{}]", std::string(site.depth, '.'), callee(site).function,
                                 line.substr(line.find("// ") + 3)));
    }
    return join(rows, ", ");
  }
  std::string describe(const std::string& symbol) const { return describe(at(symbol)); }

  std::shared_ptr<const ElfImage> image;
  Symbolizer symbolizer;
  std::map<std::string, uint64_t> symbols;
  std::vector<uint64_t> entries;
  InlineSites found;
};

constexpr const char* kNested =
    "game::middle [middle in nested], .game::inner [inner in middle], .game::inner [inner again]";

void expect_written_calls(const Module& module) {
  const std::map<std::string, std::string> expected = {
      {"first", "tick [tick in first]"},
      {"second", "tick [tick in second]"},
      {"nested", kNested},
      {"templates",
       "game::store<int> [three stores], game::store<long> [three stores], "
       "game::store<int> [three stores]"},
      {"statics", "update [update], from_header [from_header]"},
      {"other_statics", "update [other update], from_header [other from_header]"},
      {"with_cold_part", "game::check [check]"},
      {"macro", "game::inner [macro]"},
      {"merged", "game::finish [merged], game::finish [merged again]"},
      {"rejoined", "guarded [guarded], .game::inner [inner in guarded]"},
      {"plain", ""},
  };
  for (const auto& [symbol, sites] : expected) ASSERT_EQ(module.describe(symbol), sites) << symbol;

  const auto site = [&](const char* symbol, size_t index) {
    return module.at(symbol).sites[index];
  };
  EXPECT_EQ(site("first", 0).function, site("second", 0).function);
  EXPECT_EQ(module.callee(site("first", 0)).parameters, "(int)");
  EXPECT_EQ(site("nested", 0).parent, std::nullopt);
  EXPECT_EQ(site("nested", 2).parent, 0U);
  EXPECT_EQ(site("macro", 0).copies, 2U);
  EXPECT_EQ(site("statics", 1).function, site("other_statics", 1).function);
  EXPECT_EQ(file_name_of(module.callee(site("statics", 0)).scope_file), "inlines.cpp");
  EXPECT_EQ(file_name_of(module.callee(site("other_statics", 0)).scope_file), "inlines_other.cpp");
  const std::string lambda = module.describe("lambda");
  EXPECT_TRUE(lambda.starts_with("lambda::") && lambda.ends_with("::operator() [lambda]"))
      << lambda;
}

TEST(InlineSites, ListsEachWrittenCallOnce) {
  for (const std::string& build : all_builds()) {
    SCOPED_TRACE(build);
    const Module module(build);
    expect_written_calls(module);
    EXPECT_EQ(module.describe("across_units"),
              build.ends_with("lto")
                  ? "from_first_unit [across units], .update [update across units]"
                  : "");
  }
}

TEST(InlineSites, MergesTheCopiesOfAnUnrolledCall) {
  for (const std::string& build : kClangBuilds) {
    const Module module(build);
    ASSERT_EQ(module.describe("unrolled"), "step [step]") << build;
    EXPECT_EQ(module.at("unrolled").sites[0].copies, 3U) << build;
    const std::vector<InlineSite>& merged = module.at("merged").sites;
    EXPECT_EQ(merged.at(0).copies + merged.at(1).copies, 3U) << build;
  }
}

TEST(InlineSites, GivesAColdPartToItsFunctionAndEachCloneItsOwn) {
  for (const std::string& build : kGccBuilds) {
    SCOPED_TRACE(build);
    Module module(build);
    const uint64_t entry = module.symbols.at("with_cold_part");
    const std::array addresses = {module.symbols.at("with_cold_part.cold"), entry, entry};
    const auto containers = module.symbolizer.inline_sites(addresses).containers;
    for (size_t index = 0; index < addresses.size(); ++index) {
      EXPECT_EQ(containers.at(index).state, index == 1 ? State::kKnown : State::kPart);
      EXPECT_EQ(containers[index].sites.size(), index == 1 ? 1U : 0U);
      EXPECT_EQ(containers[index].entry, entry);
    }
    for (const char* clone : {"_ZL6clonedii.constprop.0", "_ZL6clonedii.constprop.1"}) {
      EXPECT_EQ(module.describe(clone), "game::inner [inner in cloned]");
    }
  }
}

TEST(InlineSites, KeepsRecursionAndDropsEmptyInstances) {
  for (const std::string& build : kGccBuilds) {
    const Module module(build);
    EXPECT_EQ(module.describe("empty"), "") << build;
    EXPECT_TRUE(module.describe("_ZL7descendi").starts_with("descend [again], .descend [again]"))
        << build;
  }
}

TEST(InlineSites, FollowsTheLinker) {
  Module folded("inlines_folded");
  ASSERT_EQ(folded.symbols.at("twin"), folded.symbols.at("other_twin"));
  const std::string name = folded.symbolizer.resolve(folded.symbols.at("twin")).back().function;
  EXPECT_EQ(folded.describe("twin"), "game::store<int> [" + name + "]");

  for (const char* build :
       {"inlines", "inlines_dwarf4", "inlines_folded", "inlines_clang_dwarf4"}) {
    Module module(build);
    EXPECT_FALSE(module.symbols.contains("unused")) << build;
    const std::array<uint64_t, 5> tombstones = {0, 1, 8, ~uint64_t{0}, ~uint64_t{1}};
    for (const auto& container : module.symbolizer.inline_sites(tombstones).containers) {
      EXPECT_EQ(container.state, State::kNoDebugInfo) << build;
    }
  }
}

// Where a site is not simply one entry of the DWARF, or several with one position.
bool is_irregular(std::string_view container) {
  return container == "rejoined" || container == "merged" || container == "empty" ||
         container == "unused";
}

std::string link_of(const auto& function, uint32_t line) {
  return fmt::format(":{} > {}{} {}", line, function.function, function.parameters,
                     function.scope_file);
}

TEST(InlineSites, HoldsTheBytesThatSamplesWouldFindThere) {
  Texts builds = all_builds();
  builds.insert(builds.end(), {"inlines_folded", "inlines_clang_lines"});
  for (const std::string& build : builds) {
    Module module(build);
    std::map<std::string, uint64_t> sampled;
    const Section text = *module.image->section(".text");
    for (uint64_t address = text.address; address < text.address + text.size; ++address) {
      const std::vector<SourceFrame> frames = module.symbolizer.resolve(address);
      if (frames.empty() || is_irregular(frames.back().function)) continue;
      std::string chain = frames.back().function;
      for (size_t index = frames.size(); --index > 0;) {
        ++sampled[chain += link_of(frames[index - 1], frames[index].line)];
      }
    }
    std::map<std::string, uint64_t> listed;
    for (const InlineContainer& container : module.found.containers) {
      if (container.sites.empty()) continue;
      const std::string name = module.symbolizer.resolve(container.entry).back().function;
      if (is_irregular(name)) continue;
      Texts chains;
      for (const InlineSite& site : container.sites) {
        chains.push_back((site.parent ? chains.at(*site.parent) : name) +
                         link_of(module.callee(site), site.line));
        listed[chains.back()] += site.code_bytes;
      }
    }
    EXPECT_GT(listed.size(), 15U) << build;
    EXPECT_EQ(listed, sampled) << build;
  }
}

std::string without_arguments(std::string_view name) {
  return std::string(name.substr(0, name.find('<')));
}

struct DumpedEntry {
  int level = 0;
  std::string tag;
  std::map<std::string, std::string> attributes;
};

std::map<uint64_t, DumpedEntry> dump_of(const std::string& build) {
  const std::string dump = output_of("readelf --debug-dump=info 2>/dev/null " + fixture(build));
  std::map<uint64_t, DumpedEntry> entries;
  DumpedEntry* entry = nullptr;
  for (const std::string_view line : split(dump, '\n')) {
    if (const size_t tag = line.find("(DW_TAG_"); line.starts_with(" <") && tag != line.npos) {
      entry = &entries[hex(line.substr(line.find("><") + 2))];
      *entry = {std::stoi(std::string(line.substr(2))), std::string(line.substr(tag + 8))};
    } else if (const size_t at = line.find("DW_AT_"); entry && at != line.npos) {
      const std::string name(line.substr(at + 6, line.find_first_of(" :", at) - at - 6));
      entry->attributes[name] = line.substr(line.rfind(": ") + 2);
    }
  }
  return entries;
}

// The inlined calls that readelf shows, by container.
std::map<std::string, std::multiset<std::string>> dumped_calls(const std::string& build) {
  std::map<uint64_t, DumpedEntry> entries = dump_of(build);
  const auto name_of = [&](DumpedEntry* entry) {
    while (!entry->attributes.contains("name")) {
      const bool is_copy = entry->attributes.contains("abstract_origin");
      const std::string& link = entry->attributes.at(is_copy ? "abstract_origin" : "specification");
      entry = &entries.at(hex(link.substr(1)));
    }
    return without_arguments(entry->attributes.at("name"));
  };
  std::map<std::string, std::multiset<std::string>> calls;
  std::vector<DumpedEntry*> open;
  for (auto& [offset, entry] : entries) {
    while (!open.empty() && open.back()->level >= entry.level) open.pop_back();
    if (entry.tag == "inlined_subroutine)") {
      calls[name_of(open.at(0))].insert(fmt::format("{} {} {}:{}", open.size() - 1, name_of(&entry),
                                                    entry.attributes["call_line"],
                                                    entry.attributes["call_column"]));
    }
    if (entry.tag == "inlined_subroutine)" || entry.tag == "subprogram)") open.push_back(&entry);
  }
  return calls;
}

TEST(InlineSites, AgreesWithReadelf) {
  for (const std::string& build : all_builds()) {
    if (build == "inlines_split") continue;
    SCOPED_TRACE(build);
    Module module(build);
    std::map<std::string, std::multiset<std::string>> listed;
    for (const InlineContainer& container : module.found.containers) {
      for (const InlineSite& site : container.sites) {
        const std::string name = without_arguments(module.callee(site).function);
        for (uint32_t copy = 0; copy < site.copies; ++copy) {
          listed[module.symbolizer.resolve(container.entry).back().function].insert(fmt::format(
              "{} {} {}:{}", site.depth, name.substr(name.rfind(':') + 1), site.line, site.column));
        }
      }
    }
    auto dumped = dumped_calls(build);
    if (build == "inlines") {
      // The fixture does hold the entries that are meant to be left out.
      for (const char* name : {"rejoined", "empty", "unused"}) {
        EXPECT_GT(dumped[name].size(), listed[name].size()) << name;
      }
    }
    const auto irregular = [](const auto& item) { return is_irregular(item.first); };
    std::erase_if(dumped, irregular);
    std::erase_if(listed, irregular);
    EXPECT_GT(listed.size(), 10U);
    EXPECT_EQ(listed, dumped);
  }
}

TEST(InlineSites, TellsLinesOnlyFromNothingInlined) {
  const Module clang("inlines_clang_lines");
  EXPECT_EQ(clang.describe("plain"), "");
  EXPECT_EQ(clang.describe("first"), "tick [tick in first]");
  EXPECT_EQ(clang.at("frame_dummy").state, State::kNoDebugInfo);
  EXPECT_EQ(Module("inlines_assembler").at("first").state, State::kLinesOnly);
}

TEST(SymbolTable, DoesNotTakeAFoldedFunctionForAnInternalName) {
  const auto image = must_open(fixture("inlines"));
  const SymbolTable symbols(*image, SHT_SYMTAB);
  EXPECT_EQ(symbols.public_name("_lib_plain"), "plain");
  EXPECT_EQ(symbols.public_name("_unrelated"), "_unrelated");
}

// Each test gets a folder in which it makes game.so.
class InlineFiles : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder.data()), nullptr); }
  void TearDown() override { shell("rm -r " + folder); }

  void shell(const std::string& command) const { output_of("cd " + folder + " && " + command); }
  std::string game() const { return folder + "/game.so"; }

  std::string folder = testing::TempDir() + "framelens-XXXXXX";
};

TEST_F(InlineFiles, ReadsADebugFileWhileItIsThere) {
  shell("objcopy --only-keep-debug " + fixture("inlines") + " game.debug");
  shell("objcopy --strip-all --add-gnu-debuglink=game.debug " + fixture("inlines") + " game.so");
  Module module("inlines", game());
  expect_written_calls(module);
  shell(": > game.debug");
  module.found = module.symbolizer.inline_sites(module.entries);
  EXPECT_EQ(module.at("first").state, State::kNoDebugInfo);
  const Module stripped("inlines", game());
  EXPECT_EQ(stripped.at("first").state, State::kNoDebugInfo);
  EXPECT_EQ(stripped.at("first").entry, stripped.symbols.at("first"));
}

TEST_F(InlineFiles, CountsWhatAMissingDwzFileLeavesUnnamed) {
  shell("cp " + fixture("inlines") + " game.so");
  shell("cp game.so twin.so && dwz -m shared.debug -r game.so twin.so");
  expect_written_calls(Module("inlines", game()));
  shell("rm shared.debug");
  const Module without("inlines", game());
  EXPECT_EQ(without.describe("nested"), "");
  EXPECT_EQ(without.at("nested").unnamed_sites, 3U);
}

TEST_F(InlineFiles, KnowsOnlyLinesWithoutTheDwoFile) {
  shell("LC_ALL=C sed 's/[.]dwo/.old/g' " + fixture("inlines_split") + " > game.so");
  EXPECT_EQ(Module("inlines_split", game()).at("first").state, State::kLinesOnly);
}

// Whatever the DWARF says, the result can be walked without checks.
void expect_sound(const InlineSites& found) {
  for (const InlineContainer& container : found.containers) {
    for (size_t index = 0; index < container.sites.size(); ++index) {
      const InlineSite& site = container.sites[index];
      ASSERT_FALSE(found.functions.at(site.function).function.empty());
      ASSERT_LT(site.file, found.files.size());
      ASSERT_GT(site.code_bytes, 0U);
      ASSERT_EQ(site.depth, site.parent ? container.sites.at(*site.parent).depth + 1 : 0);
      if (!site.parent) continue;
      ASSERT_LT(*site.parent, index);
      ASSERT_LE(site.code_bytes, container.sites[*site.parent].code_bytes);
    }
  }
}

TEST_F(InlineFiles, SurvivesDamagedDwarf) {
  std::mt19937 random(1);
  int whole = 0;
  int reduced = 0;
  for (const char* build : {"inlines", "inlines_dwarf4", "inlines_lto", "inlines_clang"}) {
    Module module(build);
    const std::string intact = *read_file(fixture(build));
    std::vector<Section> sections = module.image->sections();
    std::erase_if(sections, [](const Section& each) { return !each.name.starts_with(".debug_"); });
    for (int round = 0; round < 150; ++round) {
      std::string bytes = intact;
      for (auto left = random() % 60; left > 0; --left) {
        const Bytes section = sections[random() % sections.size()].bytes;
        bytes[section.data() - module.image->bytes().data() + random() % section.size()] =
            static_cast<char>(random() % 2 ? random() : 0xff);
      }
      std::ofstream(game()) << bytes;
      module.found = Symbolizer(must_open(game()), {}).inline_sites(module.entries);
      ASSERT_EQ(module.found.containers.size(), module.entries.size());
      expect_sound(module.found);
      ++(module.at("nested").sites.size() == 3 ? whole : reduced);
    }
  }
  EXPECT_GT(whole, 50);
  EXPECT_GT(reduced, 50);
}

}  // namespace
}  // namespace framelens::binary
