#include "record/hooks/hook_collector.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>

#include "base/clock.h"
#include "base/text.h"
#include "record/hooks/inline_rows.h"
#include "record/hooks/messages.h"
#include "record/preload.h"

namespace framelens::record {
namespace {

using namespace wire::hooks;

constexpr std::string_view kLibrary = "libframelens_hooks.so";
// Where no frame ends one sooner. It bounds what a killed recorder loses.
constexpr int64_t kLongestPeriodNs = kSecond;
// The calls of a process that is killed are cut short by at most this.
constexpr int64_t kCheckIntervalNs = 20 * kMillisecond;
// Its samples are unwound well within this.
constexpr int64_t kImageLingerNs = 2 * kSecond;

bool is_running(int pid) {
  const auto stat = process_stat(pid);
  // The first thread is a zombie from its own end on.
  return stat ? !stat->zombie || threads_of(pid).size() > 1 : kill(pid, 0) == 0;
}

}  // namespace

Result<SessionSocket> prepare_hooks(wire::SessionKey session, const std::string& install_prefix,
                                    Environment& environment) {
  const std::string folder = install_prefix + "/lib/framelens";
  if (access(fmt::format("{}/{}", folder, kLibrary).c_str(), R_OK) != 0) {
    return fail("cannot hook functions without {}/{}: {}. Install framelens again.",
                printable(folder), kLibrary, errno_text(errno));
  }
  auto socket = SessionSocket::open(session.uses_monotonic_clock(), true, session.ring_bytes());
  if (!socket) return socket.error();
  if (const Status added = add_preload(folder, kLibrary, PreloadPlace::kLast, environment); !added)
    return added.error();
  environment[kVariable] = fmt::format("{:x}", socket->key().value);
  return socket;
}

HookCollector::HookCollector(SessionSocket socket, const Options& options, capture::Writer& writer,
                             capture::Batch& batch, Progress& progress, int64_t start_ns)
    : socket_(std::move(socket)),
      search_{.debug_folders = options.sampling.debug_folders},
      context_(batch, progress, !options.hooks.roots.empty(), start_ns) {
  batch.add(capture::SourceRow{capture::source::kFunctions, capture::SourceState::kOn});
  batch.add(capture::InfoRow{capture::info::kHooks, context_.keeps_spans
                                                        ? capture::kCallgraphMode
                                                        : capture::kFunctionsMode});
  server_.emplace(options.hooks, search_, writer, context_.functions, detours_);
}

void HookCollector::warn(const std::string& detail) {
  if (!warnings_.insert(detail).second) return;
  context_.batch.add(
      capture::SourceRow{capture::source::kFunctions, capture::SourceState::kPartial, detail});
}

void HookCollector::add_loss(capture::LossReason reason, uint64_t count) {
  if (count == 0) return;
  context_.batch.add(capture::LossRow{now_ns(), capture::source::kFunctions, reason, count});
  context_.progress.lost += count;
}

void HookCollector::welcome(const Connection& connection, const Request& request) {
  if (request.hindrance == Hindrance::kShadowStack) {
    warn("a process with a CET shadow stack was not hooked: turn that off in GLIBC_TUNABLES");
  } else if (request.follows_dlopen == 0) {
    warn(
        "libraries loaded by dlopen were not hooked, since this dynamic loader gives no notice "
        "of them: add them to LD_PRELOAD");
  }
  if (request.hindrance == Hindrance::kForeignUnwinder) {
    warn(
        "calls were only counted where exceptions go through libunwind.so.8, which cannot pass a "
        "hook: put libgcc_s.so.1 in LD_PRELOAD to time them");
  }
  const UniqueFd memory(memfd_create("framelens-stubs", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  const bool is_made = ftruncate(memory.get(), sizeof(StubTable)) == 0 &&
                       fcntl(memory.get(), F_ADD_SEALS, F_SEAL_SHRINK) == 0;
  auto table = Mapping::map(memory.get(), sizeof(StubTable), Mapping::Access::kRead);
  if (!is_made || !table) {
    return warn(
        "a process was not hooked: raise the recorder's limits on open files, address "
        "space and file size (ulimit -n, -v, -f)");
  }
  static_assert(kFineBits == 8, "a Cost has as many");
  const auto fine = [this](uint32_t ticks) {
    return static_cast<int64_t>(__int128_t{ticks} * context_.scale.ns_per_tick >>
                                TickScale::kFractionBits);
  };
  Request known = request;
  known.image = static_cast<uint32_t>(images_.size());
  images_.push_back(
      {{fine(request.cost.inside), fine(request.cost.outside), fine(request.cost.counting)},
       request.hindrance == Hindrance::kNone,
       std::make_shared<Mapping>(std::move(*table)),
       now_ns()});
  detours_.add_image(known.image, request.stubs_address, images_.back().table);
  process_of(connection, known);
  send_message(connection.socket.get(), Welcome{known.image}, memory.get());
}

HookCollector::Process& HookCollector::process_of(const Connection& connection,
                                                  const Request& request) {
  for (Process& process : processes_) {
    if (process.shared.pid != connection.pid || process.ended) continue;
    if (process.image == request.image) return process;
    process.ended = true;  // By an exec.
  }
  detours_.add_process(request.image, connection.pid);
  return processes_.emplace_back(Process{
      {connection.pid, request.pid != connection.pid, images_[request.image].cost}, request.image});
}

void HookCollector::ask_for_plan(Connection connection, const Request& request) {
  const bool is_hindered = request.hindrance == Hindrance::kForeignUnwinder;
  if (is_hindered) {
    warn(
        "dlopen brought in libunwind.so.8, which cannot pass a hook, so calls were only counted in "
        "the libraries loaded from then on, and an exception through an earlier module's calls may "
        "end the game: put libgcc_s.so.1 in LD_PRELOAD");
  }
  server_->add({std::move(connection), request, images_[request.image].may_time && !is_hindered});
}

void HookCollector::receive() {
  for (size_t before = SIZE_MAX; before != waiting_.size();) {
    std::erase_if(waiting_, [this](Connection& connection) {
      if (!has_news(connection.socket.get(), 0)) return false;
      // A connection with no message only asks whether we are alive.
      UniqueFd fd;
      const auto request = receive_message<Request>(connection.socket.get(), &fd);
      if (request && request->kind == RequestKind::kHello) welcome(connection, *request);
      if (!request || request->kind == RequestKind::kHello || request->image >= images_.size()) {
        return true;
      }
      if (request->kind == RequestKind::kModule) {
        ask_for_plan(std::move(connection), *request);
      } else if (auto ring = GameMemory::map(fd.get());
                 ring && EventReader::is_ring(ring->mapping)) {
        Process& process = process_of(connection, *request);
        process.readers.emplace_back(std::move(ring->mapping), context_, process.shared);
      } else {
        refuse_ring(fd.get());
      }
      return true;
    });
    before = waiting_.size();
    socket_.accept(getpid(), waiting_);
  }
}

// Its thread would otherwise wait for room as long as we live.
void HookCollector::refuse_ring(int fd) {
  warn(
      "the calls of a thread are missing, since its ring could not be mapped: raise the "
      "recorder's limits on open files and address space (ulimit -n, -v)");
  const bool closed = true;
  (void)!pwrite(fd, &closed, sizeof(closed), offsetof(EventRing, closed));
}

void HookCollector::check_processes(int64_t time_ns) {
  next_check_ns_ = time_ns + kCheckIntervalNs;
  for (const std::string& warning : server_->take_warnings()) warn(warning);
  for (Process& process : processes_) {
    process.ended = process.ended || !is_running(process.shared.pid);
    images_[process.image].used_ns = time_ns;
    if (process.ended) continue;
    process.alive_ns = time_ns;
    for (EventReader& reader : process.readers) reader.check_thread(time_ns);
  }
  for (uint32_t image = 0; image < images_.size(); ++image) {
    if (time_ns > images_[image].used_ns + kImageLingerNs) release(image);
  }
}

// Each ring runs ahead of the others until it comes to a fiber that they may have had first.
void HookCollector::read_until(int64_t end_ns) {
  std::vector<std::pair<int64_t, EventReader*>> due;
  for (Process& process : processes_) {
    const auto enqueue = [&](EventReader& reader) {
      const int64_t next_ns = reader.next_ns();
      if (next_ns >= end_ns) return;
      due.emplace_back(next_ns, &reader);
      std::ranges::push_heap(due, std::greater());
    };
    for (EventReader& reader : process.readers) enqueue(reader);
    while (!due.empty()) {
      std::ranges::pop_heap(due, std::greater());
      EventReader& reader = *due.back().second;
      due.pop_back();
      reader.read(end_ns, due.empty() ? end_ns : due.front().first);
      enqueue(reader);
    }
  }
}

void HookCollector::end_period(int64_t end_ns) {
  for (Process& process : processes_) {
    // Calls that are open in a process that has ended last until its last sign of life.
    for (EventReader& reader : process.readers) {
      const bool goes_on = reader.next_ns() != EventReader::kNever;
      process.alive_ns = std::max(process.alive_ns, goes_on ? end_ns : reader.last_ns());
    }
    for (EventReader& reader : process.readers) reader.end_period(end_ns, process.alive_ns);
  }
  context_.period_ns = end_ns;
}

int64_t HookCollector::drain(int64_t time_ns, const TickScale& scale,
                             std::span<const FrameEnd> frame_ends) {
  context_.scale = scale;
  frame_ends_.insert(frame_ends_.end(), frame_ends.begin(), frame_ends.end());
  std::ranges::sort(frame_ends_, {}, &FrameEnd::time_ns);
  // First see who has ended, and only then look, so that their last rings and events are in.
  const bool is_overdue = time_ns >= context_.period_ns + kLongestPeriodNs;
  if (time_ns >= next_check_ns_ || is_overdue || !frame_ends_.empty()) check_processes(time_ns);
  receive();
  for (Process& process : processes_) {
    for (EventReader& reader : process.readers) reader.look();
  }

  std::erase_if(frame_ends_, [&](const FrameEnd& frame) {
    if (frame.time_ns > time_ns) return false;
    // By its ticks, since the scale may have moved by more than a call takes.
    read_until(scale.time_ns(frame.word));
    if (frame.time_ns > context_.period_ns) end_period(frame.time_ns);
    return true;
  });
  read_until(time_ns);
  if (time_ns >= context_.period_ns + kLongestPeriodNs) end_period(time_ns);

  processes_.remove_if([this](Process& process) {
    const bool is_done = process.ended && std::ranges::all_of(process.readers, [](auto& reader) {
                           return reader.next_ns() == EventReader::kNever;
                         });
    if (is_done) release(process);
    return is_done;
  });
  if (!waiting_.empty()) return 100 * kMicrosecond;
  // A thread writes up to a byte a nanosecond.
  const auto safe_ns = static_cast<int64_t>(socket_.key().ring_bytes() / 4);
  return processes_.empty() ? kSecond : std::clamp(safe_ns, 100 * kMicrosecond, 4 * kMillisecond);
}

void HookCollector::release(Process& process) {
  int64_t end_ns = process.alive_ns;
  for (const EventReader& reader : process.readers) end_ns = std::max(end_ns, reader.last_ns());
  for (EventReader& reader : process.readers) {
    reader.close(end_ns, &reader == &process.readers.back());
  }
}

void HookCollector::release(uint32_t image) {
  const std::shared_ptr<const Mapping> memory = std::move(images_[image].table);
  if (!memory) return;
  detours_.remove_image(image);
  count_losses(*memory);
}

void HookCollector::count_losses(const Mapping& memory) {
  const auto& table = *reinterpret_cast<const StubTable*>(memory.data());
  add_loss(capture::LossReason::kNoRing, table.calls_without_ring);
  if (const uint64_t calls = table.calls_without_stub) {
    warn(
        fmt::format("{} were counted but not timed, since the game calls from more than {} "
                    "places: hook less with a GLOB or --exclude-function",
                    count_of(static_cast<int64_t>(calls), "call"),
                    format_count(kStubs - kStubs / kStubsInPage)));
  }
}

void HookCollector::finish(int64_t time_ns, const TickScale& scale,
                           std::span<const FrameEnd> frame_ends) {
  next_check_ns_ = 0;
  drain(time_ns, scale, frame_ends);
  // Before the socket closes, after which no thread gets a ring and none is missed.
  for (const Image& image : images_) {
    if (image.table) count_losses(*image.table);
  }
  socket_.close();
  waiting_.clear();
  server_->stop();
  for (const std::string& warning : server_->take_warnings()) warn(warning);
  server_.reset();
  for (Process& process : processes_) release(process);
  processes_.clear();
  add_loss(capture::LossReason::kRingDamaged, context_.damage);
  context_.batch.add(
      capture::InfoRow{capture::info::kHookPauseNs, std::to_string(context_.paused_ns)});
  if (images_.empty()) {
    context_.batch.add(capture::SourceRow{
        capture::source::kFunctions, capture::SourceState::kUnavailable,
        "no process loaded the hooks: the game must be a 64-bit program that is linked "
        "dynamically, is not setuid, and is given LD_PRELOAD"});
  }
}

void HookCollector::write_inline_sites(std::function<bool()> cancelled) {
  write_inline_rows(context_.functions, {search_.debug_folders, true, std::move(cancelled)},
                    context_.batch);
}

}  // namespace framelens::record
