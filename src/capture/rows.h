// Every table of a capture. Stored captures hold these layouts, so they only grow: add a column at
// the end, a value at the end of an enum, or a table. Ids count from 1, and 0 means none.
#pragma once

#include <cstdint>
#include <string_view>
#include <tuple>

#include "capture/call_rows.h"
#include "capture/event_rows.h"
#include "capture/gpu_rows.h"
#include "capture/pipeline_rows.h"
#include "capture/shader_rows.h"
#include "capture/system_rows.h"
#include "capture/table.h"
#include "capture/vocabulary.h"
#include "capture/wave_rows.h"

namespace framelens::capture {

// Describes one column of one chunk type.
struct SchemaRow {
  uint16_t type;
  std::string_view table;
  std::string_view name;
  Encoding encoding;

  static constexpr Table kTable{ChunkType::kSchema, "schema"};
  static constexpr auto columns() {
    using R = SchemaRow;
    return std::tuple{column("type", &R::type), column("table", &R::table),
                      column("name", &R::name), column("encoding", &R::encoding)};
  }
};

// A fact about the recording, under one of the keys in namespace info.
struct InfoRow {
  std::string_view key;
  std::string_view value;

  static constexpr Table kTable{ChunkType::kInfo, "info"};
  static constexpr auto columns() {
    using R = InfoRow;
    return std::tuple{column("key", &R::key), column("value", &R::value)};
  }
};

// A later row for a source replaces its state, and adds to its detail.
struct SourceRow {
  std::string_view source;
  SourceState state;
  std::string_view detail;

  static constexpr Table kTable{ChunkType::kSource, "source"};
  static constexpr auto columns() {
    using R = SourceRow;
    return std::tuple{column("source", &R::source), column("state", &R::state),
                      column("detail", &R::detail)};
  }
};

struct ProcessRow {
  int64_t time_ns;
  uint32_t pid;
  ProcessEvent event;
  uint32_t parent;
  std::string_view name;

  static constexpr Table kTable{ChunkType::kProcess, "process"};
  static constexpr auto columns() {
    using R = ProcessRow;
    return std::tuple{column("time_ns", &R::time_ns), column("pid", &R::pid),
                      column("event", &R::event), column("parent", &R::parent),
                      column("name", &R::name)};
  }
};

struct ThreadRow {
  int64_t time_ns;
  uint32_t pid;
  uint32_t tid;
  ThreadEvent event;
  std::string_view name;

  static constexpr Table kTable{ChunkType::kThread, "thread"};
  static constexpr auto columns() {
    using R = ThreadRow;
    return std::tuple{column("time_ns", &R::time_ns), column("pid", &R::pid),
                      column("tid", &R::tid), column("event", &R::event), column("name", &R::name)};
  }
};

struct ModuleRow {
  uint32_t id;
  std::string_view path;
  std::string_view build_id;

  static constexpr Table kTable{ChunkType::kModule, "module"};
  static constexpr auto columns() {
    using R = ModuleRow;
    return std::tuple{delta_column("id", &R::id), column("path", &R::path),
                      column("build_id", &R::build_id)};
  }
};

struct MappingRow {
  int64_t time_ns;
  uint32_t pid;
  uint32_t module;
  uint64_t start;
  uint64_t size;
  uint64_t file_offset;

  static constexpr Table kTable{ChunkType::kMapping, "mapping"};
  static constexpr auto columns() {
    using R = MappingRow;
    return std::tuple{column("time_ns", &R::time_ns), column("pid", &R::pid),
                      column("module", &R::module),   delta_column("start", &R::start),
                      column("size", &R::size),       column("file_offset", &R::file_offset)};
  }
};

// What a span is called, and where it is in the source.
struct SiteRow {
  uint32_t id;
  std::string_view name;
  std::string_view function;
  std::string_view file;
  uint32_t line;

  static constexpr Table kTable{ChunkType::kSite, "site"};
  static constexpr auto columns() {
    using R = SiteRow;
    return std::tuple{delta_column("id", &R::id), column("name", &R::name),
                      column("function", &R::function), column("file", &R::file),
                      column("line", &R::line)};
  }
};

// A sequence of nested spans, on one thread.
struct TrackRow {
  uint32_t id;
  uint32_t pid;
  uint32_t tid;

  static constexpr Table kTable{ChunkType::kTrack, "track"};
  static constexpr auto columns() {
    using R = TrackRow;
    return std::tuple{delta_column("id", &R::id), column("pid", &R::pid),
                      delta_column("tid", &R::tid)};
  }
};

// Spans that are still open at this time never finished.
struct TrackEndRow {
  int64_t time_ns;
  uint32_t track;

  static constexpr Table kTable{ChunkType::kTrackEnd, "track_end"};
  static constexpr auto columns() {
    using R = TrackEndRow;
    return std::tuple{column("time_ns", &R::time_ns), delta_column("track", &R::track)};
  }
};

// The sum over a site's finished spans, so that a summary need not decode them all.
struct SiteTotalRow {
  uint32_t site;
  uint64_t count;
  uint64_t self_ns;

  static constexpr Table kTable{ChunkType::kSiteTotal, "site_total"};
  static constexpr auto columns() {
    using R = SiteTotalRow;
    return std::tuple{delta_column("site", &R::site), column("count", &R::count),
                      column("self_ns", &R::self_ns)};
  }
};

// The end of a frame. A gap in `sequence` within a series stands for lost frames.
struct FrameRow {
  int64_t time_ns;
  uint32_t pid;
  uint32_t tid;
  FrameOrigin origin;
  uint32_t window;
  uint64_t sequence;

  static constexpr Table kTable{ChunkType::kFrame, "frame"};
  static constexpr auto columns() {
    using R = FrameRow;
    return std::tuple{column("time_ns", &R::time_ns), column("pid", &R::pid),
                      column("tid", &R::tid),         column("origin", &R::origin),
                      column("window", &R::window),   delta_column("sequence", &R::sequence)};
  }
};

struct MarkRow {
  int64_t time_ns;
  uint32_t pid;
  uint32_t tid;
  std::string_view text;

  static constexpr Table kTable{ChunkType::kMark, "mark"};
  static constexpr auto columns() {
    using R = MarkRow;
    return std::tuple{column("time_ns", &R::time_ns), column("pid", &R::pid),
                      column("tid", &R::tid), column("text", &R::text)};
  }
};

struct CounterRow {
  int64_t time_ns;
  uint32_t pid;
  std::string_view name;
  double value;

  static constexpr Table kTable{ChunkType::kCounter, "counter"};
  static constexpr auto columns() {
    using R = CounterRow;
    return std::tuple{column("time_ns", &R::time_ns), column("pid", &R::pid),
                      column("name", &R::name), column("value", &R::value)};
  }
};

// A code address within a module.
struct LocationRow {
  uint32_t id;
  uint32_t module;
  uint64_t address;

  static constexpr Table kTable{ChunkType::kLocation, "location"};
  static constexpr auto columns() {
    using R = LocationRow;
    return std::tuple{delta_column("id", &R::id), column("module", &R::module),
                      delta_column("address", &R::address)};
  }
};

// A stack is its leaf and its caller's stack, which is stack `id - distance`; 0 is the empty one.
struct StackRow {
  uint32_t id;
  uint32_t distance;
  uint32_t location;

  static constexpr Table kTable{ChunkType::kStack, "stack"};
  static constexpr auto columns() {
    using R = StackRow;
    return std::tuple{delta_column("id", &R::id), column("distance", &R::distance),
                      column("location", &R::location)};
  }
};

struct SampleRow {
  int64_t time_ns;
  uint32_t pid;
  uint32_t tid;
  uint32_t cpu;
  uint32_t stack;
  StackEnd stack_end;

  static constexpr Table kTable{ChunkType::kSample, "sample"};
  static constexpr auto columns() {
    using R = SampleRow;
    return std::tuple{column("time_ns", &R::time_ns), column("pid", &R::pid),
                      column("tid", &R::tid),         column("cpu", &R::cpu),
                      column("stack", &R::stack),     column("stack_end", &R::stack_end)};
  }
};

struct SwitchRow {
  int64_t time_ns;
  uint32_t pid;
  uint32_t tid;
  uint32_t cpu;
  ThreadState state;

  static constexpr Table kTable{ChunkType::kSwitch, "switch"};
  static constexpr auto columns() {
    using R = SwitchRow;
    return std::tuple{column("time_ns", &R::time_ns), column("pid", &R::pid),
                      column("tid", &R::tid), column("cpu", &R::cpu), column("state", &R::state)};
  }
};

struct FunctionRow {
  uint32_t id;
  uint32_t module;
  std::string_view name;
  std::string_view parameters;
  std::string_view scope_file;  // For a function that is local to a source file.

  static constexpr Table kTable{ChunkType::kFunction, "function"};
  static constexpr auto columns() {
    using R = FunctionRow;
    return std::tuple{delta_column("id", &R::id), column("module", &R::module),
                      column("name", &R::name), column("parameters", &R::parameters),
                      column("scope_file", &R::scope_file)};
  }
};

struct FileRow {
  uint32_t id;
  std::string_view path;

  static constexpr Table kTable{ChunkType::kFile, "file"};
  static constexpr auto columns() {
    using R = FileRow;
    return std::tuple{delta_column("id", &R::id), column("path", &R::path)};
  }
};

// One source frame of a location. Depth 0 is the innermost, and the last is not inlined.
struct SymbolRow {
  uint32_t location;
  uint32_t depth;
  uint32_t function;
  uint32_t file;
  uint32_t line;

  static constexpr Table kTable{ChunkType::kSymbol, "symbol"};
  static constexpr auto columns() {
    using R = SymbolRow;
    return std::tuple{delta_column("location", &R::location), column("depth", &R::depth),
                      column("function", &R::function), column("file", &R::file),
                      column("line", &R::line)};
  }
};

struct ModuleSymbolsRow {
  uint32_t module;
  SymbolDetail detail;
  std::string_view debug_file;

  static constexpr Table kTable{ChunkType::kModuleSymbols, "module_symbols"};
  static constexpr auto columns() {
    using R = ModuleSymbolsRow;
    return std::tuple{column("module", &R::module), column("detail", &R::detail),
                      column("debug_file", &R::debug_file)};
  }
};

// What the overlay cost over the `duration_ns` before this time.
struct OverlayCostRow {
  int64_t time_ns;
  uint64_t duration_ns;
  uint64_t frames;      // That showed it, over all windows.
  uint64_t game_ns;     // CPU time, within the game's presents.
  uint64_t gpu_frames;  // Those of the frames whose copy was timed.
  uint64_t gpu_ns;
  uint64_t recorder_ns;  // CPU time for analysing and drawing.

  static constexpr Table kTable{ChunkType::kOverlayCost, "overlay_cost"};
  static constexpr auto columns() {
    using R = OverlayCostRow;
    return std::tuple{column("time_ns", &R::time_ns),        column("duration_ns", &R::duration_ns),
                      column("frames", &R::frames),          column("game_ns", &R::game_ns),
                      column("gpu_frames", &R::gpu_frames),  column("gpu_ns", &R::gpu_ns),
                      column("recorder_ns", &R::recorder_ns)};
  }
};

// Records that went missing at or shortly before this time.
struct LossRow {
  int64_t time_ns;
  std::string_view source;
  LossReason reason;
  uint64_t count;

  static constexpr Table kTable{ChunkType::kLoss, "loss"};
  static constexpr auto columns() {
    using R = LossRow;
    return std::tuple{column("time_ns", &R::time_ns), column("source", &R::source),
                      column("reason", &R::reason), column("count", &R::count)};
  }
};

// The last chunk of a capture that was closed properly.
struct EndRow {
  int64_t time_ns;

  static constexpr Table kTable{ChunkType::kEnd, "end"};
  static constexpr auto columns() {
    using R = EndRow;
    return std::tuple{column("time_ns", &R::time_ns)};
  }
};

using AllRows =
    std::tuple<SchemaRow, InfoRow, SourceRow, ProcessRow, ThreadRow, ModuleRow, MappingRow, SiteRow,
               TrackRow, TrackEndRow, SiteTotalRow, FrameRow, MarkRow, CounterRow, LocationRow,
               StackRow, SampleRow, SwitchRow, FunctionRow, FileRow, SymbolRow, ModuleSymbolsRow,
               GpuQueueRow, GpuSubmitRow, GpuSpanRow, LossRow, EndRow, GpuDriverRow, GpuTrustRow,
               GpuMilestoneRow, HookModuleRow, HookFunctionRow, UnhookedRow, CallTrackRow,
               CallTotalRow, InlineFunctionRow, InlineSiteRow, InlineCoverageRow, ProviderRow,
               EventTypeRow, EventRow, InterruptRow, WakeupRow, SwitchDetailRow, SwitchStackRow,
               ShaderCodeRow, PipelineRow, PipelineCreationRow, GpuNameRow, ProfiledShaderRow,
               ShaderSourceRow, ShaderBlockRow, ShaderCountRow, WaveShaderRow, WaveInstructionRow,
               WaveHitRow, WaveHaltRow, WavePipelineRow, WaitRow, FaultRow, FileIoRow,
               OverlayCostRow>;

// Calls `take(row)` for each row of a chunk of any table. Returns false if one is malformed; a
// chunk of another type is left alone.
template <typename Take>
bool read_any_rows(ChunkType type, std::span<const std::string_view> columns, const Take& take) {
  const auto read = [&]<typename... Rows>(const std::tuple<Rows...>* /*tag*/) {
    return ((Rows::kTable.type != type || read_rows<Rows>(columns, take)) && ...);
  };
  return read(static_cast<const AllRows*>(nullptr));
}

}  // namespace framelens::capture
