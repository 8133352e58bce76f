// vulkan_draws NAME: draws, labels and transfers with known answers, which vulkan_counts_test.py
// holds. A pass is known by its height.
#include <array>
#include <cinttypes>
#include <cstdio>
#include <string>
#include <string_view>

#include "canvas.h"

namespace {

constexpr VkCommandBufferUsageFlags kSimultaneous = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
constexpr VkRenderingFlags kSuspends = VK_RENDERING_SUSPENDING_BIT;
constexpr VkRenderingFlags kResumes = VK_RENDERING_RESUMING_BIT;
constexpr VkRenderingFlags kSecondaries = VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT;

VkDebugUtilsLabelEXT label(const char* text) {
  return {VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, text};
}

VkCommandBuffer push(const Gpu& gpu, VkCommandBuffer commands, const char* text) {
  const VkDebugUtilsLabelEXT info = label(text);
  EXTENSION(gpu, vkCmdBeginDebugUtilsLabelEXT)(commands, &info);
  return commands;
}

VkCommandBuffer pop(const Gpu& gpu, VkCommandBuffer commands) {
  EXTENSION(gpu, vkCmdEndDebugUtilsLabelEXT)(commands);
  return commands;
}

void give_name(const Gpu& gpu, VkObjectType type, const void* handle, const char* name) {
  const VkDebugUtilsObjectNameInfoEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                           nullptr, type, reinterpret_cast<uint64_t>(handle), name};
  check(EXTENSION(gpu, vkSetDebugUtilsObjectNameEXT)(gpu.device, &info));
}

// A pass, or a part of one, that draws 101 times `height` pixels.
VkCommandBuffer paint(const Canvas& canvas, VkCommandBuffer commands, uint32_t height,
                      VkRenderingFlags flags = 0) {
  canvas.begin(commands, height, flags);
  canvas.draw(commands, 101, height);
  canvas.end(commands, flags);
  return commands;
}

void shapes(Gpu& gpu) {
  const Canvas plain(gpu, {});
  const Canvas dynamic(gpu, {.dynamic = true});
  const Canvas two_subpasses(gpu, {.subpasses = 2});
  const Canvas multisampled(gpu, {.samples = VK_SAMPLE_COUNT_4_BIT});
  const Canvas dynamic_multisampled(gpu, {.dynamic = true, .samples = VK_SAMPLE_COUNT_4_BIT});
  VkCommandBuffer commands = paint(plain, gpu.begin(), 37);
  paint(dynamic, commands, 2);
  two_subpasses.begin(commands, 3);
  two_subpasses.draw(commands, 100, 3);
  vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
  two_subpasses.draw(commands, 1, 3, 1);
  two_subpasses.end(commands);
  paint(multisampled, commands, 4);
  paint(dynamic_multisampled, commands, 5);
  plain.begin(commands, 6);
  plain.end(commands);
  gpu.dispatch(commands, 5);
  gpu.run({end(commands)});
}

// Enough labels that the queries of each kind fill several blocks.
void multiview(Gpu& gpu) {
  for (const bool dynamic : {false, true}) {
    const Canvas canvas(gpu, {.dynamic = dynamic, .view_mask = 3});
    VkCommandBuffer commands = gpu.begin();
    canvas.begin(commands, 1);
    for (int count = 0; count < 40; ++count) {
      canvas.draw(push(gpu, commands, "eyes"), 10, 1);
      pop(gpu, commands);
    }
    canvas.end(commands);
    VkCommandBuffer inner = canvas.begin_secondary(0);
    canvas.draw(inner, 7, 2);
    end(inner);
    canvas.begin(commands, 2, kSecondaries);
    vkCmdExecuteCommands(commands, 1, &inner);
    canvas.end(commands);
    gpu.run({end(commands)});
  }
}

// The n-th kind of draw covers n pixels.
void draw_calls(Gpu& gpu) {
  const Canvas canvas(gpu, {});
  const Canvas named(gpu, {});
  give_name(gpu, VK_OBJECT_TYPE_PIPELINE, named.pipelines[0], "terrain");
  // Indices, an indirect draw that also reads as an indexed one, and a count.
  constexpr std::array<uint32_t, 9> kWords{0, 1, 2, 3, 1, 0, 0, 0, 1};
  constexpr VkDeviceSize kDraw = 12;
  constexpr VkDeviceSize kCount = 32;
  VkCommandBuffer commands = gpu.begin();
  vkCmdUpdateBuffer(commands, gpu.buffer, 0, sizeof(kWords), kWords.data());
  barrier(commands);
  vkCmdBindIndexBuffer(commands, gpu.buffer, 0, VK_INDEX_TYPE_UINT32);
  canvas.begin(commands, 1);
  canvas.draw(commands, 1, 1);
  canvas.aim(commands, 2, 1);
  vkCmdDrawIndexed(commands, 3, 1, 0, 0, 0);
  canvas.aim(commands, 3, 1);
  vkCmdDrawIndirect(commands, gpu.buffer, kDraw, 1, 20);
  canvas.aim(commands, 4, 1);
  vkCmdDrawIndexedIndirect(commands, gpu.buffer, kDraw, 1, 20);
  canvas.aim(commands, 5, 1);
  vkCmdDrawIndirectCount(commands, gpu.buffer, kDraw, gpu.buffer, kCount, 1, 20);
  canvas.aim(commands, 6, 1);
  vkCmdDrawIndexedIndirectCount(commands, gpu.buffer, kDraw, gpu.buffer, kCount, 1, 20);
  canvas.end(commands);
  gpu.run({end(paint(named, commands, 37))});
}

// Graphics state without a graphics pipeline, as when one layout serves every stage.
void early_dispatches(Gpu& gpu) {
  const VkPushConstantRange range{VK_SHADER_STAGE_ALL_GRAPHICS, 0, 4};
  const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                        .pushConstantRangeCount = 1,
                                        .pPushConstantRanges = &range};
  VkPipelineLayout layout{};
  check(vkCreatePipelineLayout(gpu.device, &info, nullptr, &layout));
  VkCommandBuffer commands = gpu.begin();
  vkCmdPushConstants(commands, layout, range.stageFlags, 0, 4, &range.size);
  gpu.dispatch(commands, 6);
  *gpu.arguments = {6, 1, 1};
  vkCmdDispatchIndirect(commands, gpu.buffer, gpu.arguments_offset);
  gpu.run({end(commands)});
  vkDestroyPipelineLayout(gpu.device, layout, nullptr);
}

// Counts that cannot be worked out from the commands alone.
void traps(Gpu& gpu) {
  const Canvas detached(gpu, {.dynamic = true, .attachments = 0, .samples = VK_SAMPLE_COUNT_4_BIT});
  VkCommandBuffer commands = paint(detached, gpu.begin(), 37);
  gpu.arguments->x = 0;
  const VkConditionalRenderingBeginInfoEXT never{
      VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT, nullptr, gpu.buffer,
      gpu.arguments_offset};
  EXTENSION(gpu, vkCmdBeginConditionalRenderingEXT)(commands, &never);
  gpu.dispatch(commands, 1);
  EXTENSION(gpu, vkCmdEndConditionalRenderingEXT)(commands);
  gpu.dispatch(commands, 2);
  gpu.run({end(commands)});
}

// More buffers than there are blocks of queries, which are reset and never freed.
void resets(Gpu& gpu) {
  for (int round = 0; round < 70; ++round) {
    for (int count = 0; count < 1000; ++count) {
      VkCommandBuffer commands = gpu.begin();
      vkCmdFillBuffer(commands, gpu.buffer, 0, 4, 0);
      end(commands);
    }
    check(vkResetCommandPool(gpu.device, gpu.pool, 0));
  }
}

void secondaries(Gpu& gpu) {
  const Canvas canvas(gpu, {});
  std::array<VkCommandBuffer, 2> parts{};
  for (VkCommandBuffer& part : parts) {
    part = push(gpu, canvas.begin_secondary(0), "in a secondary");
    canvas.draw(part, 50, 1);
    end(pop(gpu, part));
  }
  VkCommandBuffer commands = gpu.begin();
  canvas.begin(commands, 1, kSecondaries);
  vkCmdExecuteCommands(commands, 2, parts.data());
  canvas.end(commands);

  const Canvas dynamic(gpu, {.dynamic = true});
  VkCommandBuffer whole = end(paint(dynamic, gpu.begin_secondary(), 2));
  const std::array thrice{whole, whole, whole};
  vkCmdExecuteCommands(commands, 3, thrice.data());
  gpu.run({end(commands)});

  gpu.run({commands});

  // The secondaries go before their primary, and others take their queries.
  vkFreeCommandBuffers(gpu.device, gpu.pool, 2, parts.data());
  vkFreeCommandBuffers(gpu.device, gpu.pool, 1, &whole);
  gpu.run({end(paint(canvas, gpu.begin(), 3))});
}

void shared_secondary(Gpu& gpu) {
  const Canvas canvas(gpu, {});
  VkCommandBuffer part = push(gpu, canvas.begin_secondary(kSimultaneous), "twice");
  canvas.draw(part, 50, 1);
  const std::array twice{end(pop(gpu, part)), part};
  VkCommandBuffer commands = gpu.begin();
  canvas.begin(commands, 1, kSecondaries);
  vkCmdExecuteCommands(commands, 2, twice.data());
  canvas.end(commands);
  gpu.run({end(paint(canvas, commands, 2))});
}

// Each run of one buffer draws once more than the run before.
void repeats(Gpu& gpu) {
  const Canvas canvas(gpu, {});
  VkCommandBuffer drawing = gpu.begin(kSimultaneous);
  canvas.begin(drawing, 1);
  canvas.aim(drawing, 10, 1);
  vkCmdDrawIndirect(drawing, gpu.buffer, 0, 1, 0);
  canvas.end(drawing);
  end(drawing);
  const auto setting = [&](uint32_t instances) {
    VkCommandBuffer commands = gpu.begin();
    const VkDrawIndirectCommand draw{3, instances};
    vkCmdUpdateBuffer(commands, gpu.buffer, 0, sizeof(draw), &draw);
    barrier(commands);
    return end(commands);
  };
  gpu.submit({setting(1), drawing});
  gpu.submit({setting(2), drawing, setting(3), drawing, setting(4), drawing});
  gpu.run({setting(5), drawing});
}

void suspended(Gpu& gpu) {
  const Canvas canvas(gpu, {.dynamic = true});
  const auto part = [&](const char* name, VkRenderingFlags flags) {
    return end(pop(gpu, paint(canvas, push(gpu, gpu.begin(), name), 1, flags)));
  };
  gpu.run({end(push(gpu, gpu.begin(), "whole")), part("first", kSuspends),
           part("middle", kResumes | kSuspends), part("last", kResumes),
           end(pop(gpu, gpu.begin()))});
}

VkQueryPool make_queries(const Gpu& gpu, VkCommandBuffer commands, VkQueryType type) {
  const VkQueryPoolCreateInfo info{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   nullptr,
                                   0,
                                   type,
                                   3,
                                   VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT};
  VkQueryPool pool{};
  check(vkCreateQueryPool(gpu.device, &info, nullptr, &pool));
  vkCmdResetQueryPool(commands, pool, 0, 3);
  return pool;
}

void print_and_destroy(const Gpu& gpu, VkQueryPool pool) {
  std::array<uint64_t, 3> results{};
  check(vkGetQueryPoolResults(gpu.device, pool, 0, 3, sizeof(results), results.data(), 8,
                              VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
  for (const uint64_t result : results) std::printf("query %" PRIu64 "\n", result);
  vkDestroyQueryPool(gpu.device, pool, nullptr);
}

// For each type: a query around a draw, an empty one, and one around a pass.
void own_queries(Gpu& gpu) {
  const Canvas canvas(gpu, {});
  uint32_t height = 0;
  for (const VkQueryType type : {VK_QUERY_TYPE_OCCLUSION, VK_QUERY_TYPE_PIPELINE_STATISTICS}) {
    VkCommandBuffer commands = gpu.begin();
    VkQueryPool pool = make_queries(gpu, commands, type);
    const VkQueryControlFlags flags = type == VK_QUERY_TYPE_OCCLUSION ? 1 : 0;  // Precise.
    for (uint32_t query = 0; query < 2; ++query) {
      canvas.begin(commands, ++height);
      canvas.draw(commands, 1, 1);
      vkCmdBeginQuery(commands, pool, query, flags);
      if (query == 0) canvas.draw(commands, 20, 1);
      vkCmdEndQuery(commands, pool, query);
      canvas.draw(commands, 3, 1);
      canvas.end(commands);
    }
    vkCmdBeginQuery(commands, pool, 2, flags);
    paint(canvas, commands, ++height);
    gpu.dispatch(commands, height);
    vkCmdEndQuery(commands, pool, 2);
    gpu.run({end(commands)});
    print_and_destroy(gpu, pool);
  }
}

void labels(Gpu& gpu) {
  const Canvas canvas(gpu, {});
  const VkDebugUtilsLabelEXT level = label("level");
  EXTENSION(gpu, vkQueueBeginDebugUtilsLabelEXT)(gpu.queue, &level);
  for (int frame = 0; frame < 2; ++frame) {
    VkCommandBuffer first = push(gpu, push(gpu, gpu.begin(), "frame"), "opaque");
    canvas.begin(first, 1);
    canvas.draw(first, 1, 1);
    canvas.draw(push(gpu, first, "trees"), 20, 1);
    canvas.end(pop(gpu, first));
    VkCommandBuffer second = pop(gpu, paint(canvas, gpu.begin(), 2));
    // Lavapipe 22.3 crashes if a buffer begins a label after ending another buffer's.
    gpu.submit({end(first), end(second), end(push(gpu, gpu.begin(), "post"))});
    VkCommandBuffer third = gpu.begin();
    gpu.dispatch(third, 2);
    gpu.run({end(pop(gpu, pop(gpu, third)))});
  }
  EXTENSION(gpu, vkQueueEndDebugUtilsLabelEXT)(gpu.queue);

  VkCommandBuffer odd = push(gpu, gpu.begin(),
                             "a\x1f"
                             "b, \"c\" <\xff>");
  gpu.dispatch(push(gpu, odd, std::string(5000, 'x').c_str()), 3);
  gpu.run({end(pop(gpu, pop(gpu, odd)))});
}

void unbalanced_labels(Gpu& gpu) {
  for (int frame = 0; frame < 200; ++frame) {
    VkCommandBuffer commands = push(gpu, gpu.begin(), "never ended");
    gpu.dispatch(commands, 1);
    gpu.run({end(commands)});
  }
}

void object_names(Gpu& gpu) {
  const Canvas by_framebuffer(gpu, {});
  const Canvas by_image(gpu, {.dynamic = true});
  const Canvas by_view(gpu, {.dynamic = true});
  give_name(gpu, VK_OBJECT_TYPE_FRAMEBUFFER, by_framebuffer.framebuffer, "minimap");
  give_name(gpu, VK_OBJECT_TYPE_IMAGE, by_image.image, "albedo");
  give_name(gpu, VK_OBJECT_TYPE_IMAGE, by_view.image, "cascades");
  give_name(gpu, VK_OBJECT_TYPE_IMAGE_VIEW, by_view.view, "cascade 0");
  give_name(gpu, VK_OBJECT_TYPE_BUFFER, gpu.buffer, "instances");
  VkCommandBuffer commands =
      paint(by_view, paint(by_image, paint(by_framebuffer, gpu.begin(), 1), 2), 3);
  vkCmdFillBuffer(commands, gpu.buffer, 0, 64, 0);
  barrier(commands);
  gpu.run({end(commands)});
}

// Every command once, and once more in each newer spelling.
void transfers(Gpu& gpu) {
  const Canvas source(gpu, {});
  const Canvas target(gpu, {});
  const Canvas multisampled(gpu, {.samples = VK_SAMPLE_COUNT_4_BIT});
  give_name(gpu, VK_OBJECT_TYPE_IMAGE, source.image, "source");
  give_name(gpu, VK_OBJECT_TYPE_IMAGE, target.image, "target");
  constexpr VkImageLayout kGeneral = VK_IMAGE_LAYOUT_GENERAL;
  constexpr VkImageSubresourceLayers kLayer{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
  constexpr VkExtent3D kExtent{4, 4, 1};
  VkCommandBuffer commands = gpu.begin();
  const auto then = [&](auto function, auto... arguments) {
    function(commands, arguments...);
    barrier(commands);
  };

  const VkBufferCopy bytes{0, 64, 64};
  const VkBufferImageCopy texels{.imageSubresource = kLayer, .imageExtent = kExtent};
  const VkImageCopy copy{kLayer, {}, kLayer, {}, kExtent};
  const VkImageBlit blit{kLayer, {{}, {4, 4, 1}}, kLayer, {{}, {8, 8, 1}}};
  const VkImageResolve resolve{kLayer, {}, kLayer, {}, kExtent};
  then(vkCmdCopyBuffer, gpu.buffer, gpu.buffer, 1, &bytes);
  then(vkCmdCopyBufferToImage, gpu.buffer, target.image, kGeneral, 1, &texels);
  then(vkCmdCopyImage, source.image, kGeneral, target.image, kGeneral, 1, &copy);
  then(vkCmdBlitImage, source.image, kGeneral, target.image, kGeneral, 1, &blit, VK_FILTER_NEAREST);
  then(vkCmdResolveImage, multisampled.image, kGeneral, target.image, kGeneral, 1, &resolve);
  then(vkCmdFillBuffer, gpu.buffer, 0, 64, 7);
  then(vkCmdUpdateBuffer, gpu.buffer, 0, sizeof(bytes), &bytes);

  const VkBufferCopy2 bytes2{VK_STRUCTURE_TYPE_BUFFER_COPY_2, nullptr, 0, 64, 64};
  const VkCopyBufferInfo2 buffers{
      VK_STRUCTURE_TYPE_COPY_BUFFER_INFO_2, nullptr, gpu.buffer, gpu.buffer, 1, &bytes2};
  const VkBufferImageCopy2 texels2{.sType = VK_STRUCTURE_TYPE_BUFFER_IMAGE_COPY_2,
                                   .imageSubresource = kLayer,
                                   .imageExtent = kExtent};
  const VkCopyBufferToImageInfo2 upload{VK_STRUCTURE_TYPE_COPY_BUFFER_TO_IMAGE_INFO_2,
                                        nullptr,
                                        gpu.buffer,
                                        target.image,
                                        kGeneral,
                                        1,
                                        &texels2};
  const VkCopyImageToBufferInfo2 read_back{VK_STRUCTURE_TYPE_COPY_IMAGE_TO_BUFFER_INFO_2,
                                           nullptr,
                                           source.image,
                                           kGeneral,
                                           gpu.buffer,
                                           1,
                                           &texels2};
  then(vkCmdCopyBuffer2, &buffers);
  then(EXTENSION(gpu, vkCmdCopyBuffer2KHR), &buffers);
  then(vkCmdCopyBufferToImage2, &upload);
  then(vkCmdCopyImageToBuffer2, &read_back);
  gpu.run({end(commands)});
}

// The queries in these buffers still need their resets after the recorder has gone.
void outlives(Gpu& gpu) {
  const Canvas canvas(gpu, {});
  VkCommandBuffer commands = end(paint(canvas, gpu.begin(kSimultaneous), 1));
  VkCommandBuffer part = canvas.begin_secondary(0);
  canvas.draw(part, 5, 1);
  end(part);
  gpu.run({commands});
  std::puts("waiting");
  std::fflush(stdout);
  std::getchar();
  for (int count = 0; count < 3000; ++count) gpu.run({commands, commands});
  for (int count = 0; count < 3; ++count) {
    VkCommandBuffer late = gpu.begin();
    canvas.begin(late, 1, kSecondaries);
    vkCmdExecuteCommands(late, 1, &part);
    canvas.end(late);
    gpu.run({end(late)});
  }
}

struct Workload {
  std::string_view name;
  void (*run)(Gpu&);
};

#define WORKLOAD(name) \
  Workload { #name, name }
constexpr std::array kWorkloads{WORKLOAD(shapes),
                                WORKLOAD(multiview),
                                WORKLOAD(draw_calls),
                                WORKLOAD(secondaries),
                                WORKLOAD(traps),
                                WORKLOAD(resets),
                                WORKLOAD(early_dispatches),
                                WORKLOAD(shared_secondary),
                                WORKLOAD(repeats),
                                WORKLOAD(suspended),
                                WORKLOAD(own_queries),
                                WORKLOAD(labels),
                                WORKLOAD(unbalanced_labels),
                                WORKLOAD(object_names),
                                WORKLOAD(transfers),
                                WORKLOAD(outlives)};

}  // namespace

int main(int count, char** words) {
  for (const Workload& workload : kWorkloads) {
    if (count != 2 || workload.name != words[1]) continue;
    // The other workloads leave it to the layer to enable these.
    const VkBool32 queries = workload.run == own_queries ? VK_TRUE : VK_FALSE;
    Gpu gpu(false, {.occlusionQueryPrecise = queries, .pipelineStatisticsQuery = queries});
    workload.run(gpu);
    std::printf("checksum %" PRIu64 "\n", gpu.checksum());
    return 0;
  }
  std::fputs("usage: vulkan_draws NAME\n", stderr);
  return 2;
}
