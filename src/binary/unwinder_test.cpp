#include "binary/unwinder.h"

#include <execinfo.h>
#include <fcntl.h>
#include <gtest/gtest.h>
#include <sched.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <csignal>
#include <random>
#include <set>
#include <thread>

#include "base/file.h"
#include "base/process.h"
#include "binary/dwarf_expression.h"
#include "binary/symbolizer.h"
#include "binary/test_support.h"

namespace framelens::binary {
namespace {

using Scenario = void(void (*)());
using Stacks = std::set<std::string>;

struct Sample {
  Registers registers;
  std::vector<uint8_t> stack;
  std::vector<void*> backtrace;  // glibc's, from the interrupted instruction on.
};

std::vector<Sample> samples;
bool ask_glibc = false;

void on_trap(int /*number*/, siginfo_t* info, void* context) {
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  if (info->si_code == SI_KERNEL) registers[REG_EFL] ^= 0x100;  // The trap flag.
  Sample& sample = samples.emplace_back();
  auto out = sample.registers.dwarf.begin();
  for (const int number :
       {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8, REG_R9,
        REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP}) {
    *out++ = registers[number];
  }
  // Like perf, this copies up to the end of what is mapped.
  const UniqueFd memory(open("/proc/self/mem", O_RDONLY));
  sample.stack.resize(32768);
  sample.stack.resize(pread(memory.get(), sample.stack.data(), 32768, registers[REG_RSP]));
  if (!ask_glibc) return;
  std::array<void*, 128> trace{};
  void** end = trace.data() + backtrace(trace.data(), trace.size());
  sample.backtrace.assign(std::find(trace.data(), end, reinterpret_cast<void*>(registers[REG_RIP])),
                          end);
}

void nothing() {}

void step_through(const std::string& library, Scenario* scenario) {
  std::array<void*, 1> warm_up{};
  backtrace(warm_up.data(), 1);
  struct sigaction action{};
  action.sa_sigaction = on_trap;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &action, nullptr);
  load_function<void(Scenario*, void (*)())>(fixture(library), "step_through")(scenario, nothing);
}

void step_through(const std::string& library, const char* scenario) {
  step_through(library, load_function<Scenario>(fixture(library), scenario));
}

void step_through_leaf() { step_through("stacks", "lazy_call"); }

class Unwinding : public testing::Test {
 protected:
  void SetUp() override {
#ifdef __SANITIZE_THREAD__
    GTEST_SKIP() << "ThreadSanitizer wraps signal handlers, and cannot be single-stepped";
#endif
    samples.clear();
    ask_glibc = false;
  }

  void map_this_process() {
    for (const MemoryMapping& mapping : code_mappings_of(getpid())) {
      const auto image = mapping.path == "[vdso]" ? ElfImage::vdso() : ElfImage::open(mapping.path);
      space.map(mapping.start, mapping.end, mapping.file_offset, image ? *image : nullptr,
                static_cast<uint32_t>(modules.size()));
      modules.push_back(*space.find(mapping.start));
    }
  }

  StackEnd unwind(const Sample& sample) {
    return unwinder.unwind(space, sample.registers, sample.stack, frames);
  }

  void expect_agreement_with_glibc() {
    map_this_process();
    ASSERT_GT(samples.size(), 10U);
    for (const Sample& sample : samples) {
      ASSERT_EQ(unwind(sample), StackEnd::kComplete);
      ASSERT_EQ(frames.size(), sample.backtrace.size());
      for (size_t i = 0; i < frames.size(); ++i) {
        const uint64_t ours = frames[i].address + modules[frames[i].module].bias;
        ASSERT_LE(reinterpret_cast<uint64_t>(sample.backtrace[i]) - ours, i == 0 ? 0U : 1U);
      }
    }
  }

  // The distinct stacks beneath step_through, outermost first, by the names in `library`.
  Stacks stacks_in(const std::string& library) {
    map_this_process();
    Symbolizer symbolizer(must_open(fixture(library)), {});
    Stacks stacks;
    for (const Sample& sample : samples) {
      EXPECT_EQ(unwind(sample), StackEnd::kComplete);
      std::string stack;
      for (const CodeAddress& frame : frames) {
        const auto& image = modules[frame.module].image;
        std::string name = image ? "other" : "jit";
        if (image && image->path().ends_with(library + ".so")) {
          const auto found = symbolizer.resolve(frame.address);
          name = found.empty() ? "?" : found.back().function;
        }
        if (name == "step_through") break;
        stack.insert(0, stack.empty() ? name : name + " ");
      }
      if (!stack.empty()) stacks.insert(stack);
    }
    return stacks;
  }

  AddressSpace space;
  std::vector<AddressSpace::Region> modules{1};
  Unwinder unwinder;
  std::vector<CodeAddress> frames;
};

TEST_F(Unwinding, AgreesWithGlibcAtEveryInstruction) {
  ask_glibc = true;
  step_through("stacks", "compiled_frames");
  step_through("stacks", "lazy_call");
  step_through("stacks_clang", "compiled_frames");
  expect_agreement_with_glibc();
}

TEST_F(Unwinding, AgreesWithGlibcInThreadsSignalHandlersAndTheVdso) {
  ask_glibc = true;
  std::thread(step_through_leaf).join();
  std::signal(SIGUSR1, [](int) { step_through_leaf(); });
  raise(SIGUSR1);
  // Stepping is too slow for clock_gettime, which starts over at each timer tick.
  step_through("stacks", [](void (*)()) { time(nullptr); });
  expect_agreement_with_glibc();
}

TEST_F(Unwinding, ReadsEveryKindOfTable) {
  const std::string outer = "compiled_frames realigned variable_frame";
  const Stacks expected = {"compiled_frames",
                           "compiled_frames other",
                           "compiled_frames realigned",
                           outer,
                           outer + " saves_registers",
                           outer + " saves_registers leaf",
                           outer + " variable_frame",
                           outer + " variable_frame saves_registers",
                           outer + " variable_frame saves_registers leaf"};
  for (const char* library : {"stacks_lld", "stacks_no_header", "stacks_debug_frame"}) {
    samples.clear();
    step_through(library, "compiled_frames");
    EXPECT_EQ(stacks_in(library), expected) << library;
  }
}

TEST_F(Unwinding, CrossesAPltWithoutCallFrameInformation) {
  step_through("stacks_lld", "lazy_call");
  const Stacks stacks = stacks_in("stacks_lld");
  EXPECT_TRUE(stacks.contains("lazy_call getppid@plt"));
  for (const std::string& stack : stacks) EXPECT_TRUE(stack.starts_with("lazy_call")) << stack;
}

TEST_F(Unwinding, CrossesCodeWithoutCallFrameInformation) {
  void* jit = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (const char* name : {"bare_leaf", "bare_pushing_leaf", "bare_framed"}) {
    step_through("stacks", name);
    mprotect(jit, 4096, PROT_READ | PROT_WRITE);
    std::memcpy(jit, load_function<char>(fixture("stacks"), name), 16);
    ASSERT_EQ(mprotect(jit, 4096, PROT_READ | PROT_EXEC), 0);
    step_through("stacks", reinterpret_cast<Scenario*>(jit));
  }
  EXPECT_EQ(stacks_in("stacks"), (Stacks{"bare_leaf", "bare_pushing_leaf", "bare_framed",
                                         "bare_framed other", "jit", "jit other"}));
}

TEST_F(Unwinding, CompletesAFiber) {
  std::vector<char> stack(1 << 20);
  ucontext_t home;
  ucontext_t fiber;
  getcontext(&fiber);
  fiber.uc_stack = {.ss_sp = stack.data(), .ss_size = stack.size()};
  fiber.uc_link = &home;
  makecontext(&fiber, step_through_leaf, 0);
  swapcontext(&home, &fiber);
  EXPECT_TRUE(stacks_in("stacks").contains("lazy_call getppid@plt"));
}

TEST_F(Unwinding, StopsAtTheInterruptedFrameOnAnAlternateStack) {
  std::vector<char> memory(1 << 20);
  const stack_t alternate{.ss_sp = memory.data(), .ss_size = memory.size()};
  stack_t previous{};
  sigaltstack(&alternate, &previous);
  struct sigaction action{};
  action.sa_handler = [](int) { step_through_leaf(); };
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGUSR1, &action, nullptr);
  raise(SIGUSR1);
  sigaltstack(&previous, nullptr);

  map_this_process();
  EXPECT_EQ(unwind(samples.front()), StackEnd::kOutOfStack);
  const auto& [module, address] = frames.end()[-2];
  // The trampoline, which starts with `mov rax, SYS_rt_sigreturn`.
  EXPECT_EQ(ByteReader(modules[module].image->bytes_at(address)).u32(), 0x0fc0c748U);
}

TEST_F(Unwinding, KnowsTheStartOfTheLoaderAndOfAThread) {
  map_this_process();
  Sample sample{};
  for (const AddressSpace::Region& region : modules) {
    if (region.image && region.image->path().find("/ld-") != std::string::npos) {
      sample.registers.dwarf[kRip] = region.bias + region.image->entry_point() + 8;
    }
  }
  EXPECT_EQ(unwind(sample), StackEnd::kComplete);

  const char* code = load_function<char>("libc.so.6", "clone");
  const size_t system_call = std::string_view(code, 100).find("\x0f\x05");
  sample.registers.dwarf[kRip] = reinterpret_cast<uint64_t>(code + system_call + 2);
  EXPECT_EQ(unwind(sample), StackEnd::kComplete);
  sample.registers.dwarf[kRax] = 1234;  // The parent, whose callers are not in the copy.
  EXPECT_NE(unwind(sample), StackEnd::kComplete);
}

TEST_F(Unwinding, GivesAPrefixOfTheStackFromAShortCopy) {
  step_through_leaf();
  map_this_process();
  const Sample& whole = samples.front();
  ASSERT_EQ(unwind(whole), StackEnd::kComplete);
  const std::vector<CodeAddress> all = frames;
  for (const int size : {0, 7, 8, 100, 300}) {
    EXPECT_EQ(unwind({whole.registers, {whole.stack.begin(), whole.stack.begin() + size}}),
              StackEnd::kOutOfStack);
    ASSERT_LT(frames.size(), all.size());
    EXPECT_EQ(frames, std::vector(all.begin(), all.begin() + std::ssize(frames)));
  }
}

TEST_F(Unwinding, InventsNoFramesOutsideMappingsFromGarbage) {
  EXPECT_EQ(unwind({{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x1234}}}),
            StackEnd::kNoUnwindInfo);
  EXPECT_EQ(frames, (std::vector<CodeAddress>{{AddressSpace::kNoModule, 0x1234}}));

  map_this_process();
  std::mt19937_64 random(1);
  constexpr uint64_t kStack = 0x7000'0000;
  const auto word = [&] {
    const AddressSpace::Region& region = modules[1 + random() % (modules.size() - 1)];
    if (random() % 2) return region.start + random() % (region.end - region.start);
    return random() % 4 ? kStack + random() % 64 * 8 : random();
  };
  for (int round = 0; round < 5000; ++round) {
    Sample sample{{}, std::vector<uint8_t>(512)};
    for (uint64_t& value : sample.registers.dwarf) value = word();
    sample.registers.dwarf[kRsp] = kStack;
    for (size_t offset = 0; offset < sample.stack.size(); offset += 8) {
      const uint64_t value = word();
      std::memcpy(&sample.stack[offset], &value, 8);
    }
    unwind(sample);
    for (const CodeAddress& frame : std::span(frames).subspan(1)) {
      ASSERT_TRUE(modules[frame.module].contains(frame.address + modules[frame.module].bias));
    }
  }
}

TEST(AddressSpace, SplitsWhatANewMappingOverlaps) {
  AddressSpace space;
  space.map(0x1000, 0x9000, 0x100, nullptr, 1);
  const AddressSpace parent = space;
  space.map(0x3000, 0x4000, 0x3000, nullptr, 2);
  space.map(0x3800, 0x5000, 0x3800, nullptr, 3);
  EXPECT_EQ(space.find(0xfff), nullptr);
  EXPECT_EQ(space.find(0x2fff)->module, 1U);
  EXPECT_EQ(space.find(0x37ff)->module, 2U);
  EXPECT_EQ(space.find(0x3800)->module, 3U);
  EXPECT_EQ(0x5000 - space.find(0x5000)->bias, 0x4100U);
  EXPECT_EQ(space.find(0x9000), nullptr);
  EXPECT_EQ(parent.find(0x3800)->module, 1U);
}

TEST(DwarfExpression, ComputesAndRefusesWhatCannotEnd) {
  FrameState frame;
  frame.set(kRsp, 0x1000);
  const std::array<uint8_t, 16> memory = {0, 0, 0, 0, 0, 0, 0, 0, 42};
  const auto evaluate = [&](const std::vector<uint8_t>& code) {
    return evaluate_expression(code, frame, {0x1000, memory}, std::nullopt);
  };
  using enum Recovered::State;
  EXPECT_EQ(evaluate({0x77, 8, 0x06, 0x32, 0x1c}).value, 40U);  // [rsp + 8] - 2
  EXPECT_EQ(evaluate({0x77, 9, 0x06}).state, kOutOfStack);      // [rsp + 9]
  EXPECT_EQ(evaluate({0x73, 0}).state, kUnknownRegister);       // rbx
  EXPECT_EQ(evaluate({0x31, 0x30, 0x1b}).state, kInvalid);      // 1 / 0
  EXPECT_EQ(evaluate({0x2f, 0xfd, 0xff}).state, kInvalid);      // A jump to itself.
}

}  // namespace
}  // namespace framelens::binary
