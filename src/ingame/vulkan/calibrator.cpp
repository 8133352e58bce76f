#include "ingame/vulkan/calibrator.h"

#include <array>

namespace framelens::vulkan {
namespace {

constexpr int64_t kLifetimeNs = 50'000'000;
// Long enough that the error of a sample is a few parts per million of it.
constexpr int64_t kRateIntervalNs = 2'000'000'000;
constexpr uint64_t kGoodDeviationNs = 20'000;
constexpr int kAttempts = 3;

}  // namespace

Calibrator::Calibrator(VkDevice device, PFN_vkGetCalibratedTimestampsEXT read, uint32_t valid_bits,
                       double nominal_ns_per_tick)
    : device_(device),
      read_(read),
      mask_(gpu::tick_mask(valid_bits)),
      nominal_ns_per_tick_(nominal_ns_per_tick),
      ns_per_tick_(nominal_ns_per_tick) {}

std::optional<gpu::Calibration> Calibrator::recent(int64_t time_ns) {
  if (read_ == nullptr || (latest_ && time_ns - latest_->ns < kLifetimeNs)) return latest_;
  latest_ = sample();
  if (!latest_) return latest_;
  if (!rate_base_) rate_base_ = latest_;
  if (latest_->ns - rate_base_->ns >= kRateIntervalNs) {
    ns_per_tick_ = gpu::measure_ns_per_tick(*rate_base_, *latest_, mask_, nominal_ns_per_tick_)
                       .value_or(ns_per_tick_);
    rate_base_ = latest_;
  }
  return latest_;
}

// A thread that is preempted between the two clocks gets a large deviation, and tries again.
std::optional<gpu::Calibration> Calibrator::sample() const {
  constexpr VkStructureType kType = VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT;
  constexpr std::array<VkCalibratedTimestampInfoEXT, 2> kDomains{
      {{kType, nullptr, VK_TIME_DOMAIN_DEVICE_EXT},
       {kType, nullptr, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT}}};
  std::optional<gpu::Calibration> best;
  uint64_t best_deviation_ns = UINT64_MAX;
  for (int attempt = 0; attempt < kAttempts && best_deviation_ns > kGoodDeviationNs; ++attempt) {
    std::array<uint64_t, 2> times{};
    uint64_t deviation_ns = 0;
    if (read_(device_, 2, kDomains.data(), times.data(), &deviation_ns) != VK_SUCCESS) break;
    if (deviation_ns >= best_deviation_ns) continue;
    best_deviation_ns = deviation_ns;
    best = gpu::Calibration{times[0], static_cast<int64_t>(times[1]), ns_per_tick_};
  }
  return best;
}

}  // namespace framelens::vulkan
