#include <cstdio>
#include <random>
#include <vector>

#include "rig.h"

namespace {

constexpr int kRounds = 40;
constexpr uint32_t kGamesQueries = 4096;
constexpr VkRenderingFlags kSuspends = VK_RENDERING_SUSPENDING_BIT;
constexpr VkRenderingFlags kResumes = VK_RENDERING_RESUMING_BIT;

// Recorded commands, and the work that a run of them does.
struct Piece {
  struct Event {
    enum class Kind { kDraw, kEndOfPass, kDispatch } kind;
    uint32_t size;
  };

  VkCommandBuffer commands;
  bool simultaneous;
  bool primary;
  std::vector<Event> events;
};
using Kind = Piece::Event::Kind;

struct Pass {
  VkRenderPass handle;  // Null for dynamic rendering.
  const Painter* painter;
  uint32_t views;
  uint32_t width;
};

class Tangler {
 public:
  Tangler(Gpu& gpu, int64_t seed)
      : gpu_(gpu),
        random_(seed),
        plain_(gpu),
        multiview_(gpu, gpu.pass_info(1, true).renderPass, VK_SHADER_STAGE_VERTEX_BIT),
        dynamic_(gpu, VK_NULL_HANDLE, VK_SHADER_STAGE_VERTEX_BIT) {
    const VkQueryPoolCreateInfo info{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0,
                                     VK_QUERY_TYPE_OCCLUSION, kGamesQueries};
    check(vkCreateQueryPool(gpu.device, &info, nullptr, &queries_));
  }
  ~Tangler() { vkDestroyQueryPool(gpu_.device, queries_, nullptr); }

  // Records a batch, runs it once or twice, and frees it, so that its queries are used again.
  void play_round() {
    pool_ = gpu_.make_pool();
    std::vector<Piece> batch;
    for (uint32_t groups = 1 + below(3); groups > 0; --groups) {
      const std::vector<Piece> group = make_group(below(2) == 0);
      for (uint32_t runs = group[0].simultaneous ? 1 + below(3) : 1; runs > 0; --runs) {
        batch.insert(batch.end(), group.begin(), group.end());
      }
    }
    for (uint32_t runs = 1 + below(2); runs > 0; --runs) run(batch);
    vkDestroyCommandPool(gpu_.device, pool_, nullptr);
  }

 private:
  uint32_t below(uint32_t limit) { return static_cast<uint32_t>(random_() % limit); }

  Piece begin(bool simultaneous, bool primary, const Pass* inside = nullptr) {
    const VkCommandBufferAllocateInfo info{
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_,
        primary ? VK_COMMAND_BUFFER_LEVEL_PRIMARY : VK_COMMAND_BUFFER_LEVEL_SECONDARY, 1};
    Piece piece{.simultaneous = simultaneous, .primary = primary};
    check(vkAllocateCommandBuffers(gpu_.device, &info, &piece.commands));
    const VkCommandBufferInheritanceRenderingInfo rendering{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
        .flags = part_flags_,
        .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &kImageFormat,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkCommandBufferInheritanceInfo inherited{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    VkCommandBufferBeginInfo start{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, 0,
                                   &inherited};
    if (simultaneous) start.flags |= VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
    if (inside != nullptr) {
      start.flags |= VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
      inherited.renderPass = inside->handle;
      if (inside->handle == VK_NULL_HANDLE) inherited.pNext = &rendering;
    }
    check(vkBeginCommandBuffer(piece.commands, &start));
    return piece;
  }

  // One buffer, or up to three that hand a suspended pass on from one to the next.
  std::vector<Piece> make_group(bool simultaneous) {
    std::vector<Piece> group{begin(simultaneous, true)};
    add_work(group.back());
    for (uint32_t more = below(3); more > 0; --more) {
      const Pass pass{{}, &dynamic_, 1, 1 + below(60)};
      add_part(group.back(), pass, kSuspends);
      end(group.back().commands);
      group.push_back(begin(simultaneous, true));
      add_part(group.back(), pass, kResumes);
      add_work(group.back());
    }
    end(group.back().commands);
    return group;
  }

  template <typename Fill>
  void add_secondary(Piece& primary, const Pass* inside, const Fill& fill) {
    Piece secondary = begin(primary.simultaneous || below(2) == 0, false, inside);
    fill(secondary);
    const std::vector runs(secondary.simultaneous ? 1 + below(2) : 1, end(secondary.commands));
    vkCmdExecuteCommands(primary.commands, static_cast<uint32_t>(runs.size()), runs.data());
    for (size_t run = 0; run < runs.size(); ++run) {
      primary.events.insert(primary.events.end(), secondary.events.begin(), secondary.events.end());
    }
  }

  template <typename Fill>
  void perhaps_labelled(const Piece& piece, const Fill& fill) {
    if (below(3) != 0) return fill();
    const VkDebugUtilsLabelEXT label{VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, "label"};
    EXTENSION(gpu_, vkCmdBeginDebugUtilsLabelEXT)(piece.commands, &label);
    fill();
    EXTENSION(gpu_, vkCmdEndDebugUtilsLabelEXT)(piece.commands);
  }

  void add_work(Piece& piece) {
    for (uint32_t items = below(4); items > 0; --items) {
      perhaps_labelled(piece, [&] { add_item(piece); });
    }
  }

  void add_item(Piece& piece) {
    const uint32_t size = 1 + below(60);
    switch (below(piece.primary ? 6 : 3)) {
      case 0:
        gpu_.dispatch(piece.commands, 1 + size % 3);
        piece.events.push_back({Kind::kDispatch, 1 + size % 3});
        return;
      case 1:
        return add_part(piece, {{}, &dynamic_, 1, size}, 0);
      case 2:
        add_part(piece, {{}, &dynamic_, 1, size}, kSuspends);
        return add_part(piece, {{}, &dynamic_, 1, size}, kResumes);
      case 3:
        return add_pass(piece, {gpu_.pass, &plain_, 1, size});
      case 4:
        return add_pass(piece, {gpu_.pass_info(size, true).renderPass, &multiview_, 2, size});
      default:
        return add_secondary(piece, nullptr, [&](Piece& secondary) { add_work(secondary); });
    }
  }

  void add_pass(Piece& piece, const Pass& pass) {
    const bool inlined = below(2) == 0;
    const bool games_query = inlined && pass.views == 1 && below(3) == 0;
    const uint32_t query = next_query_++ % kGamesQueries;
    if (games_query) vkCmdResetQueryPool(piece.commands, queries_, query, 1);
    const VkRenderPassBeginInfo info = gpu_.pass_info(pass.width, pass.views > 1);
    vkCmdBeginRenderPass(
        piece.commands, &info,
        inlined ? VK_SUBPASS_CONTENTS_INLINE : VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
    add_contents(piece, pass, inlined);
    if (games_query) {
      vkCmdBeginQuery(piece.commands, queries_, query, 0);
      add_draws(piece, pass);
      vkCmdEndQuery(piece.commands, queries_, query);
      add_draws(piece, pass);
    }
    vkCmdEndRenderPass(piece.commands);
    finish_pass(piece, pass);
  }

  void add_part(Piece& piece, const Pass& pass, VkRenderingFlags flags) {
    const bool inlined = !piece.primary || below(3) != 0;
    const VkRenderingInfo info = gpu_.rendering_info(
        pass.width, inlined ? flags : flags | VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
    vkCmdBeginRendering(piece.commands, &info);
    part_flags_ = flags;
    add_contents(piece, pass, inlined);
    vkCmdEndRendering(piece.commands);
    if ((flags & kSuspends) == 0) finish_pass(piece, pass);
  }

  static void finish_pass(Piece& piece, const Pass& pass) {
    barrier(piece.commands);
    piece.events.push_back({Kind::kEndOfPass, pass.width});
  }

  void add_contents(Piece& piece, const Pass& pass, bool inlined) {
    if (inlined) return add_draws(piece, pass);
    for (uint32_t count = 1 + below(2); count > 0; --count) {
      add_secondary(piece, &pass, [&](Piece& secondary) { add_draws(secondary, pass); });
    }
  }

  void add_draws(Piece& piece, const Pass& pass) {
    const VkRect2D area = gpu_.pass_info(pass.width).renderArea;
    vkCmdSetScissor(piece.commands, 0, 1, &area);
    pass.painter->bind(piece.commands);
    for (uint32_t draws = below(4); draws > 0; --draws) {
      perhaps_labelled(piece, [&] { vkCmdDraw(piece.commands, 3, 1, 0, 0); });
      piece.events.push_back({Kind::kDraw, pass.width * pass.views});
    }
  }

  void run(const std::vector<Piece>& batch) const {
    std::vector<VkCommandBuffer> buffers;
    uint32_t draws = 0;
    uint32_t pixels = 0;
    for (const Piece& piece : batch) {
      buffers.push_back(piece.commands);
      for (const auto [kind, size] : piece.events) {
        if (kind == Kind::kDispatch) std::printf("dispatch %u\n", size);
        if (kind == Kind::kEndOfPass) std::printf("pass %u %u %u\n", size, draws, pixels);
        draws = kind == Kind::kDraw ? draws + 1 : 0;
        pixels = kind == Kind::kDraw ? pixels + size : 0;
      }
    }
    const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = static_cast<uint32_t>(buffers.size()),
                            .pCommandBuffers = buffers.data()};
    check(vkQueueSubmit(gpu_.queue, 1, &info, gpu_.fence));
    gpu_.wait();
  }

  Gpu& gpu_;
  std::mt19937 random_;
  Painter plain_;
  Painter multiview_;
  Painter dynamic_;
  VkCommandPool pool_{};
  VkQueryPool queries_{};
  uint32_t next_query_ = 0;
  VkRenderingFlags part_flags_ = 0;  // Of the latest vkCmdBeginRendering, for its secondaries.
};

}  // namespace

void tangle(Gpu& gpu, int64_t seed) {
  Tangler tangler(gpu, seed);
  for (int round = 0; round < kRounds; ++round) tangler.play_round();
}
