// The entry points of <framelens/milestones.h>.
#include <framelens/milestones.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "ingame/markers/marker_set.h"
#include "wire/gpu_settings.h"

struct FramelensMilestones : framelens::markers::MarkerSet {
  using MarkerSet::MarkerSet;
};

namespace framelens::markers {
namespace {

// Drivers and malloc change errno, which the SDK promises not to.
class KeepErrno {
 public:
  KeepErrno() = default;
  KeepErrno(const KeepErrno&) = delete;
  KeepErrno& operator=(const KeepErrno&) = delete;
  ~KeepErrno() { errno = saved_; }

 private:
  int saved_ = errno;
};

// The sizes in the first release, which a game of any age has at least.
constexpr size_t kFirstOptionsSize = 24;
constexpr size_t kFirstQueueSize = 48;

// Reads a struct of the game's, which may be older or newer than ours. Fields that we do not know
// are accepted while they have their default, zero.
template <typename Struct>
std::optional<Struct> read_sized(const Struct* theirs, size_t first_size) {
  constexpr size_t kLargestSize = 4096;
  if (theirs == nullptr || theirs->size < first_size || theirs->size > kLargestSize) return {};
  const auto* bytes = reinterpret_cast<const char*>(theirs);
  const size_t known = std::min<size_t>(theirs->size, sizeof(Struct));
  if (std::any_of(bytes + known, bytes + theirs->size, [](char it) { return it != 0; })) return {};
  Struct ours{};
  std::memcpy(&ours, bytes, known);
  return ours;
}

std::optional<Settings> settings_from(const FramelensMilestoneOptions* given) {
  const std::optional<FramelensMilestoneOptions> options =
      given != nullptr ? read_sized(given, kFirstOptionsSize) : FramelensMilestoneOptions{};
  if (!options || options->method > FRAMELENS_METHOD_POLLED ||
      (options->flags & ~FRAMELENS_OPTION_ISOLATED) != 0 || options->max_milestones > 4096 ||
      options->max_frames > 64) {
    return std::nullopt;
  }
  const auto or_default = [](uint32_t value, uint32_t usual) { return value != 0 ? value : usual; };
  return Settings{.method = options->method,
                  .isolated = (options->flags & FRAMELENS_OPTION_ISOLATED) != 0 ||
                              wire::GpuSettings::from_environment().isolated,
                  .max_milestones = or_default(options->max_milestones, 64),
                  .max_frames = or_default(options->max_frames, 8),
                  .max_wait_ns = int64_t{or_default(options->max_wait_us, 100'000)} * 1000};
}

template <typename Open>
FramelensMilestones* create(const FramelensMilestoneOptions* options, const char** text,
                            const Open& open) {
  const KeepErrno keep;
  const std::optional<Settings> settings = settings_from(options);
  std::unique_ptr<Device> device;
  std::unique_ptr<FramelensMilestones> set;
  Problem problem = settings ? open(*settings, device) : Problem::kBadOptions;
  if (problem == Problem::kNone) {
    set = std::make_unique<FramelensMilestones>(std::move(device), *settings);
    if (set == nullptr || !set->has_memory()) problem = Problem::kOutOfMemory;
  }
  tell_sessions(problem);
  if (text != nullptr) *text = text_of(problem);
  return problem == Problem::kNone ? set.release() : nullptr;
}

}  // namespace

#ifdef FRAMELENS_WITHOUT_GL
Problem open_gl(FramelensGlLoader, const Settings&, std::unique_ptr<Device>&) {
  return Problem::kBuiltWithoutApi;
}
#endif
#ifdef FRAMELENS_WITHOUT_VULKAN
Problem open_vulkan(const FramelensVulkanQueue&, const Settings&, std::unique_ptr<Device>&) {
  return Problem::kBuiltWithoutApi;
}
#endif

}  // namespace framelens::markers

using namespace framelens::markers;

FramelensMilestones* framelens_milestones_create_vulkan(const FramelensVulkanQueue* queue,
                                                        const FramelensMilestoneOptions* options,
                                                        const char** problem) {
  return create(options, problem, [&](const Settings& settings, std::unique_ptr<Device>& device) {
    const std::optional<FramelensVulkanQueue> ours = read_sized(queue, kFirstQueueSize);
    return ours ? open_vulkan(*ours, settings, device) : Problem::kBadQueue;
  });
}

FramelensMilestones* framelens_milestones_create_gl(FramelensGlLoader loader,
                                                    const FramelensMilestoneOptions* options,
                                                    const char** problem) {
  return create(options, problem, [&](const Settings& settings, std::unique_ptr<Device>& device) {
    return open_gl(loader, settings, device);
  });
}

void framelens_milestones_destroy(FramelensMilestones* set) {
  const KeepErrno keep;
  delete set;
}

void framelens_milestones_begin_frame(FramelensMilestones* set, Commands commands) {
  const KeepErrno keep;
  if (set != nullptr) set->begin_frame(commands);
}

void framelens_milestones_end_frame(FramelensMilestones* set, Commands commands) {
  const KeepErrno keep;
  if (set != nullptr) set->end_frame(commands);
}

void framelens_milestones_mark(FramelensMilestones* set, Commands commands, uint32_t place,
                               const char* name) {
  const KeepErrno keep;
  if (set != nullptr) set->mark(commands, place, name);
}

void framelens_milestones_begin_pixels(FramelensMilestones* set, Commands commands, uint32_t place,
                                       uint32_t samples) {
  const KeepErrno keep;
  if (set != nullptr) set->begin_pixels(commands, place, samples);
}

void framelens_milestones_end_pixels(FramelensMilestones* set, Commands commands,
                                     const char* name) {
  const KeepErrno keep;
  if (set != nullptr) set->end_pixels(commands, name);
}

void framelens_milestones_collect(FramelensMilestones* set) {
  const KeepErrno keep;
  if (set != nullptr) set->collect();
}

const FramelensMilestoneFrame* framelens_milestones_last_frame(const FramelensMilestones* set) {
  return set != nullptr ? set->last_frame() : nullptr;
}

const char* framelens_milestones_take_problem(FramelensMilestones* set) {
  return set != nullptr ? text_of(set->take_problem()) : nullptr;
}
