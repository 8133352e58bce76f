// The enumerations and names that a capture's rows use. Their values are part of the format.
#pragma once

#include <cstdint>
#include <string_view>

namespace framelens::capture {

namespace info {
inline constexpr std::string_view kStartNs = "start_ns";
inline constexpr std::string_view kCommand = "command";
inline constexpr std::string_view kPid = "pid";
inline constexpr std::string_view kOutcome = "outcome";
inline constexpr std::string_view kRecorder = "recorder";
inline constexpr std::string_view kUnixTime = "unix_time";
inline constexpr std::string_view kKernel = "kernel";
inline constexpr std::string_view kCores = "cores";
inline constexpr std::string_view kClock = "clock";
inline constexpr std::string_view kSampleIntervalNs = "sample_interval_ns";
inline constexpr std::string_view kHooks = "hooks";
inline constexpr std::string_view kHookPauseNs = "hook_pause_ns";
inline constexpr std::string_view kBootId = "boot_id";
// Begins the outcome of a capture that was made of another tool's file.
inline constexpr std::string_view kImportedAs = "imported as ";
}  // namespace info

namespace source {
inline constexpr std::string_view kFrames = "frames";
inline constexpr std::string_view kZones = "zones";
inline constexpr std::string_view kMarks = "marks";
inline constexpr std::string_view kCounters = "counters";
inline constexpr std::string_view kGpu = "gpu";
inline constexpr std::string_view kSamples = "samples";
inline constexpr std::string_view kSwitches = "context-switches";
inline constexpr std::string_view kInterrupts = "interrupts";
inline constexpr std::string_view kSoftirqs = "softirqs";
inline constexpr std::string_view kWakeups = "wakeups";
inline constexpr std::string_view kSwitchStacks = "switch-stacks";
inline constexpr std::string_view kFunctions = "functions";
inline constexpr std::string_view kEvents = "events";
inline constexpr std::string_view kShaders = "shaders";
inline constexpr std::string_view kWaves = "waves";
inline constexpr std::string_view kWaits = "blocked-stacks";
inline constexpr std::string_view kFaults = "page-faults";
inline constexpr std::string_view kFileIo = "file-io";
}  // namespace source

enum class SourceState : uint8_t {
  kOn,
  kOff,          // By the user's choice.
  kUnavailable,  // The machine refused it.
  kPartial,      // On, but known to miss something.
};

enum class LossReason : uint8_t {
  kRingFull,
  kKernelBufferFull,
  kRingDamaged,   // Counts stretches of a ring, since what they held is unknown.
  kUnmatchedEnd,  // A zone ended on a thread that had none open.
  kInterrupted,   // By a signal handler, in the middle of another record.
  kNoRing,
  kNotMeasured,
  kRefused,  // An event that was too large, or had a null pointer for its data.
};

enum class ProcessEvent : uint8_t { kSeen, kFork, kExec, kExit };

enum class ThreadEvent : uint8_t {
  kKernelName,
  kGameName,  // Given through the SDK. It wins over the kernel's.
  kStart,
  kExit,
};

enum class FrameOrigin : uint8_t { kSdk, kVulkanPresent, kGlSwap, kImported };

enum class StackEnd : uint8_t { kComplete, kOutOfStack, kNoUnwindInfo };

// What a thread does from the switch on.
enum class ThreadState : uint8_t {
  kRunning,
  kPreempted,
  kBlocked,
  kUnwatched,  // No switch: a merged capture knows nothing of the thread until its next one.
};

enum class InterruptKind : uint8_t {
  kDevice,
  kCore,  // The core's own timer, or a call from another core.
  kSoftirq,
};

enum class WaitKind : uint8_t {
  kSystemCall,
  kPageFault,  // Blocked outside any system call.
  kReady,      // For a core.
  kStopped,    // By a signal, a debugger or a freezer.
};

enum class WakeCause : uint8_t { kThread, kInterrupt, kSoftirq, kCreation };

enum class SymbolDetail : uint8_t { kNone, kDynamicSymbols, kSymbols, kDebugInfo };

// Modules that are not files.
inline constexpr std::string_view kKernelModule = "[kernel]";
inline constexpr std::string_view kJitModule = "[jit]";

}  // namespace framelens::capture
