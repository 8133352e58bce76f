#include "ingame/vulkan/probes.h"

#include <bit>

#include "ingame/vulkan/device.h"
#include "ingame/vulkan/hooks.h"

namespace framelens::vulkan {
namespace {

using wire::GpuKind;

// VK_RENDERING_CONTENTS_INLINE_BIT_KHR, which older headers lack.
constexpr VkRenderingFlags kContentsInlineToo = 0x10;

// It applies the graphics state whenever a query begins, and crashes if some has been set without a
// pipeline. That cannot happen just before a draw.
bool is_old_lavapipe(const VkPhysicalDeviceProperties& device) {
  return device.vendorID == VK_VENDOR_ID_MESA &&
         device.driverVersion < VK_MAKE_API_VERSION(0, 24, 0, 0);
}

}  // namespace

void Probes::inherit(const VkCommandBufferBeginInfo& info) {
  const VkCommandBufferInheritanceInfo& from = *info.pInheritanceInfo;
  game_counts_pixels_ = from.occlusionQueryEnable != VK_FALSE;
  game_counts_statistics_ = from.pipelineStatistics != 0;
  const auto* condition = find_in_chain<VkCommandBufferInheritanceConditionalRenderingInfoEXT>(
      from.pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_CONDITIONAL_RENDERING_INFO_EXT);
  is_conditional = condition != nullptr && condition->conditionalRenderingEnable != VK_FALSE;
  if ((info.flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) == 0) return;

  recording_.note_pass_state(true);
  pass_ = {.subpass = device_.objects.subpass(from.renderPass, from.subpass)};
  const auto* rendering = find_in_chain<VkCommandBufferInheritanceRenderingInfo>(
      from.pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
  if (from.renderPass == VK_NULL_HANDLE && rendering != nullptr) {
    pass_->subpass = {views_in(rendering->viewMask),
                      static_cast<uint8_t>(rendering->rasterizationSamples)};
  }
}

// The pass's own timestamps go outside it, where they take one query even with multiview, and are
// allowed even if its contents are secondary buffers.
void Probes::begin_pass(const VkRenderPassBeginInfo& info, VkSubpassContents contents) {
  begin_work(GpuKind::kPass, name_pass(device_.objects, info));
  recording_.note_pass_state(true);
  pass_ = {.handle = info.renderPass,
           .subpass = device_.objects.subpass(info.renderPass, 0),
           .takes_commands = contents != VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS};
}

// The parts of a suspended pass make one span.
void Probes::begin_pass(const VkRenderingInfo& info) {
  if ((info.flags & VK_RENDERING_RESUMING_BIT) == 0) {
    begin_work(GpuKind::kPass, name_pass(device_.objects, info));
  }
  recording_.note_pass_state(true);
  pass_ = {
      .subpass = device_.objects.subpass(info),
      .takes_commands = (info.flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT) == 0 ||
                        (info.flags & kContentsInlineToo) != 0,
      .will_suspend = (info.flags & VK_RENDERING_SUSPENDING_BIT) != 0};
}

void Probes::begin_subpass(VkSubpassContents contents) {
  stop_counting();
  if (!pass_) return;
  pass_->subpass = device_.objects.subpass(pass_->handle, ++pass_->index);
  pass_->takes_commands = contents != VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS;
}

void Probes::end_pass() {
  const bool suspends = pass_ && pass_->will_suspend;
  pass_.reset();
  if (!suspends) end_work(GpuKind::kPass);
}

Mark Probes::timestamp(Mark::Type type, GpuKind kind) {
  const Query query = pass_ ? query_inside_pass(QueryType::kTimestamp)
                            : recording_.query_outside_pass(QueryType::kTimestamp);
  if (query.slot) {
    device_.next.CmdWriteTimestamp(commands_, kTimestampStage, query.pool, query.number);
    // It goes after, since a driver that defers its work takes the timestamp only when made to
    // finish.
    if (device_.settings.isolated && !pass_) device_.blocks->record_full_barrier(commands_);
  }
  return {.type = type, .kind = kind, .inside_pass = in_pass(), .slot = query.slot};
}

void Probes::begin_work(GpuKind kind, const WorkName& name) {
  Mark mark = timestamp(Mark::Type::kStart, kind);
  mark.named_by_game = name.by_game;
  recording_.add(mark, name.text.view());
}

void Probes::count_invocations(const Groups& groups) {
  counting_.computes = true;
  device_.objects.pipelines.visit(compute_pipeline, [&](const Objects::Pipeline& pipeline) {
    if (!groups || is_conditional || !pipeline.group_invocations) return;
    counting_.invocations =
        *pipeline.group_invocations * (*groups)[0] * (*groups)[1] * (*groups)[2];
  });
  if (counting_.invocations || device_.settings.counting == wire::GpuCounting::kOff) return;
  if (is_conditional) {
    say(Note::kConditionalDispatch);
  } else if (is_old_lavapipe(device_.properties)) {
    say(Note::kNoComputeQueries);
  } else {
    counting_.statistics = begin_query(QueryType::kCompute);
  }
}

void Probes::end_work(GpuKind kind) {
  const Counting ended = std::exchange(counting_, {});
  end_query(ended.statistics);
  Mark mark = timestamp(Mark::Type::kEnd, kind);
  mark.may_compute = ended.computes;
  mark.knows_invocations = ended.invocations.has_value();
  mark.amount = ended.invocations.value_or(0);
  mark.statistics = ended.statistics.slot;
  recording_.add(mark);
}

Query Probes::query_inside_pass(QueryType type) {
  if (!pass_ || !pass_->subpass || !device_.can_reset_queries) return {};
  if (!pass_->takes_commands) {
    say(Note::kLabelAmongSecondaries);
    return {};
  }
  if (!recording_.allows_queries_inside_pass()) {
    say(Note::kSimultaneousInPass);
    return {};
  }
  // Even if recording stops, this buffer's submits now need the layer.
  if (!device_.has_queries_to_reset.load(std::memory_order_relaxed)) {
    device_.has_queries_to_reset = true;
  }
  return recording_.query_inside_pass(type, pass_->subpass->views);
}

Query Probes::begin_query(QueryType type) {
  if (device_.settings.counting == wire::GpuCounting::kOff) return {};
  const bool pixels = type == QueryType::kOcclusion;
  if (!(pixels ? device_.counting.pixels : device_.counting.statistics)) {
    say(pixels ? Note::kNoPreciseOcclusion : Note::kNoStatistics);
    return {};
  }
  if (pixels ? game_counts_pixels_ : game_counts_statistics_) {
    say(pixels ? Note::kGameCountsPixels : Note::kGameCountsStatistics);
    return {};
  }
  if (pixels && pass_ && pass_->subpass && pass_->subpass->samples == 0) {
    say(Note::kNoAttachments);
    return {};
  }
  const Query query =
      type == QueryType::kCompute ? recording_.query_outside_pass(type) : query_inside_pass(type);
  if (query.slot) {
    device_.next.CmdBeginQuery(commands_, query.pool, query.number,
                               pixels ? VkQueryControlFlags{VK_QUERY_CONTROL_PRECISE_BIT} : 0);
  }
  return query;
}

void Probes::end_query(const Query& query) {
  if (query.slot) device_.next.CmdEndQuery(commands_, query.pool, query.number);
}

// Vulkan allows no statistics of the vertex stages while meshes are drawn.
void Probes::start_counting(bool may_use_meshes) {
  if (counting_.draws != 0 && !counting_.statistics.slot) return;
  stop_counting();
  counting_.occlusion = begin_query(QueryType::kOcclusion);
  if (may_use_meshes) {
    say(Note::kMeshStatistics);
  } else {
    counting_.statistics = begin_query(QueryType::kGraphics);
  }
}

void Probes::stop_counting() {
  note_draws_with_pipeline();
  const Counting ended = std::exchange(counting_, {});
  end_query(ended.statistics);
  end_query(ended.occlusion);
  if (ended.draws == 0) return;
  const Subpass subpass = pass_ ? pass_->subpass.value_or(Subpass{}) : Subpass{};
  recording_.add({.type = Mark::Type::kDraws,
                  .views = subpass.views,
                  .samples = subpass.samples,
                  .slot = ended.occlusion.slot,
                  .statistics = ended.statistics.slot,
                  .amount = ended.draws});
}

void Probes::begin_single_draw(bool may_use_meshes) {
  begin_work(GpuKind::kDraw, name_draw(device_.objects, graphics_pipeline_));
  begin_draw(may_use_meshes);
  use_graphics_pipeline();
}

void Probes::end_single_draw() {
  stop_counting();
  end_work(GpuKind::kDraw);
}

void Probes::bind_graphics(VkPipeline pipeline) {
  if (pipeline == graphics_pipeline_) return;
  note_draws_with_pipeline();
  graphics_pipeline_ = pipeline;
  graphics_shaders_ = {};
}

void Probes::bind_shader(VkShaderStageFlagBits stage, ShaderObject shader) {
  if (stage == VK_SHADER_STAGE_COMPUTE_BIT) {
    compute_pipeline = VK_NULL_HANDLE;
    compute_shader_ = shader;
    return;
  }
  note_draws_with_pipeline();
  graphics_pipeline_ = VK_NULL_HANDLE;
  const auto index = static_cast<size_t>(std::countr_zero(static_cast<uint32_t>(stage)));
  if (index < graphics_shaders_.size()) graphics_shaders_[index] = shader;
}

void Probes::note_pipeline(uint64_t hash, uint64_t commands) {
  recording_.add({.type = Mark::Type::kPipeline, .amount = commands, .pipeline = hash});
}

void Probes::note_draws_with_pipeline() {
  if (draws_with_pipeline_ == 0) return;
  Pipelines& known = device_.pipelines;
  note_pipeline(graphics_pipeline_ != VK_NULL_HANDLE ? known.hash_of(graphics_pipeline_)
                                                     : known.hash_of(graphics_shaders_),
                std::exchange(draws_with_pipeline_, 0));
}

void Probes::use_compute_pipeline() {
  Pipelines& known = device_.pipelines;
  note_pipeline(compute_pipeline != VK_NULL_HANDLE ? known.hash_of(compute_pipeline)
                                                   : known.hash_of(compute_shader_),
                1);
}

void Probes::use_ray_pipeline() { note_pipeline(device_.pipelines.hash_of(ray_pipeline), 1); }

void Probes::begin_label(std::string_view name) {
  recording_.add(label_mark(Mark::Type::kStart), name);
}

void Probes::end_label() { recording_.add(label_mark(Mark::Type::kEnd)); }

// Until its first work, a buffer may be between the parts of a pass, where nothing is allowed.
Mark Probes::label_mark(Mark::Type type) {
  stop_counting();
  if (pass_ || recording_.ends_in_pass() == false) return timestamp(type, GpuKind::kLabel);
  return {.type = type, .kind = GpuKind::kLabel, .borrows_time = true};
}

void Probes::note_games_query(VkQueryType type, bool active) {
  if (type != VK_QUERY_TYPE_OCCLUSION && type != VK_QUERY_TYPE_PIPELINE_STATISTICS) return;
  stop_counting();
  (type == VK_QUERY_TYPE_OCCLUSION ? game_counts_pixels_ : game_counts_statistics_) = active;
}

}  // namespace framelens::vulkan
