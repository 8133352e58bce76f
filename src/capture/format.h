// The container of a capture file. docs/capture-format.md is the specification.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace framelens::capture {

// Goes up only for a change that older readers would misread. New chunk types and new trailing
// columns need no new version.
inline constexpr uint32_t kFormatVersion = 1;

inline constexpr std::string_view kFileMagic =
    "\x89"
    "FLENS\r\n";
inline constexpr std::string_view kChunkMagic = "FLck";

struct FileHeader {
  std::array<char, 8> magic;
  uint32_t version;
  uint32_t reserved;
};

struct ChunkHeader {
  std::array<char, 4> magic;
  uint16_t type;
  uint16_t columns;
  uint32_t payload_bytes;
  uint32_t header_check;   // The low half of XXH3 of the bytes before it.
  uint64_t payload_check;  // XXH3 of the payload.
};
static_assert(sizeof(FileHeader) == 16 && sizeof(ChunkHeader) == 24);

// The most that the columns of one chunk may hold, uncompressed.
inline constexpr size_t kMaxChunkBytes = size_t{64} << 20;

// Times lie in [0, kMaxTimeNs], so that their sums and differences cannot overflow.
inline constexpr int64_t kMaxTimeNs = int64_t{1} << 61;

enum class Codec : uint8_t { kRaw, kZstd };

// What defines an id has a lower number than what uses it, and is written first.
enum class ChunkType : uint16_t {
  kSchema = 1,
  kInfo,
  kSource,
  kProcess,
  kThread,
  kModule,
  kMapping,
  kSite,
  kTrack,
  kSpans,
  kTrackEnd,
  kSiteTotal,
  kFrame,
  kMark,
  kCounter,
  kLocation,
  kStack,
  kSample,
  kSwitch,
  kFunction,
  kFile,
  kSymbol,
  kModuleSymbols,
  kGpuQueue,
  kGpuSubmit,
  kGpuSpan,
  kLoss,
  kEnd,
  kGpuDriver,
  kGpuTrust,
  kGpuMilestone,
  kHookModule,
  kHookFunction,
  kUnhooked,
  kCallTrack,
  kCallSpans,
  kCallTotal,
  kInlineFunction,
  kInlineSite,
  kInlineCoverage,
  kProvider,
  kEventType,
  kEvent,
  kInterrupt,
  kWakeup,
  kSwitchDetail,
  kSwitchStack,
  kShaderCode,
  kPipeline,
  kPipelineCreation,
  kGpuName,
  kProfiledShader,
  kShaderSource,
  kShaderBlock,
  kShaderCount,
  kWaveShader,
  kWaveInstruction,
  kWaveHit,
  kWaveHalt,
  kWavePipeline,
  kWait,
  kFault,
  kFileIo,
  kOverlayCost,
};

}  // namespace framelens::capture
