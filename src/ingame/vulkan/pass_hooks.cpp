// Times the game's render passes, and follows their subpasses.
#include "ingame/vulkan/command.h"

namespace framelens::vulkan {
namespace {

VkSubpassContents contents_of(VkSubpassContents contents) { return contents; }
VkSubpassContents contents_of(const VkSubpassBeginInfo* info) { return info->contents; }

template <auto kNext, typename Info, typename... Contents>
void begin_pass(VkCommandBuffer handle, const Info* info, Contents... contents) {
  const Command command(handle);
  command.if_timed([&](Probes& probes) { probes.begin_pass(*info, contents_of(contents)...); });
  (command.device.next.*kNext)(handle, info, contents...);
}

template <auto kNext, typename Contents, typename... Rest>
void next_subpass(VkCommandBuffer handle, Contents contents, Rest... rest) {
  const Command command(handle);
  command.if_timed([&](Probes& probes) { probes.begin_subpass(contents_of(contents)); });
  (command.device.next.*kNext)(handle, contents, rest...);
}

template <auto kNext, typename... Rest>
void end_pass(VkCommandBuffer handle, Rest... rest) {
  const Command command(handle);
  command.if_timed([](Probes& probes) { probes.stop_counting(); });
  (command.device.next.*kNext)(handle, rest...);
  command.if_timed([](Probes& probes) { probes.end_pass(); });
}

}  // namespace

PFN_vkVoidFunction find_pass_hook(std::string_view name) {
  FRAMELENS_HOOK_TEMPLATE(CmdBeginRenderPass, begin_pass);
  FRAMELENS_HOOK_TEMPLATE(CmdBeginRenderPass2, begin_pass);
  FRAMELENS_HOOK_TEMPLATE(CmdBeginRenderPass2KHR, begin_pass);
  FRAMELENS_HOOK_TEMPLATE(CmdBeginRendering, begin_pass);
  FRAMELENS_HOOK_TEMPLATE(CmdBeginRenderingKHR, begin_pass);
  FRAMELENS_HOOK_TEMPLATE(CmdNextSubpass, next_subpass);
  FRAMELENS_HOOK_TEMPLATE(CmdNextSubpass2, next_subpass);
  FRAMELENS_HOOK_TEMPLATE(CmdNextSubpass2KHR, next_subpass);
  FRAMELENS_HOOK_TEMPLATE(CmdEndRenderPass, end_pass);
  FRAMELENS_HOOK_TEMPLATE(CmdEndRenderPass2, end_pass);
  FRAMELENS_HOOK_TEMPLATE(CmdEndRenderPass2KHR, end_pass);
  FRAMELENS_HOOK_TEMPLATE(CmdEndRendering, end_pass);
  FRAMELENS_HOOK_TEMPLATE(CmdEndRenderingKHR, end_pass);
  FRAMELENS_HOOK_TEMPLATE(CmdEndRendering2EXT, end_pass);
  FRAMELENS_HOOK_TEMPLATE(CmdEndRendering2KHR, end_pass);
  return nullptr;
}

}  // namespace framelens::vulkan
