#include "record/gpu/gpu_environment.h"

#include "base/text.h"
#include "wire/gpu_settings.h"

namespace framelens::record {

Status enable_gpu_timing(const GpuOptions& options, const std::string& install_prefix,
                         Environment& environment) {
  using wire::GpuSettings;
  std::vector<std::string> words;
  if (options.mode == GpuMode::kIsolated) words.emplace_back(GpuSettings::kIsolatedWord);
  if (options.counts == GpuCounts::kOff) words.emplace_back(GpuSettings::kNoCountsWord);
  if (options.counts == GpuCounts::kDraws) words.emplace_back(GpuSettings::kDrawsWord);
  environment[wire::kGpuVariable] = join(words, ",");
  return enable_vulkan_layer(install_prefix, environment);
}

}  // namespace framelens::record
