// Times the game's copies, blits, resolves, fills and clears.
#include <tuple>

#include "ingame/vulkan/command.h"

namespace framelens::vulkan {
namespace {

// Each kind of transfer has a verb, and picks the object that it is named after from the arguments
// of the original command or from the structure of its twin.
#define TRANSFER(Kind, verb, argument, member)                       \
  struct Kind {                                                      \
    static constexpr std::string_view kVerb = verb;                  \
    static auto object(const auto* info) { return info->member; }    \
    static auto object(auto first, auto second, auto... rest) {      \
      return std::get<argument>(std::tuple(first, second, rest...)); \
    }                                                                \
  }
TRANSFER(CopyBuffer, "copy to", 1, dstBuffer);
TRANSFER(CopyImage, "copy to", 2, dstImage);
TRANSFER(Upload, "upload to", 1, dstImage);
TRANSFER(ReadBack, "read back", 0, srcImage);
TRANSFER(Blit, "blit to", 2, dstImage);
TRANSFER(Resolve, "resolve to", 2, dstImage);
TRANSFER(Fill, "fill", 0, dstBuffer);
TRANSFER(Update, "update", 0, dstBuffer);
TRANSFER(Clear, "clear", 0, dstImage);
#undef TRANSFER

template <auto kNext, typename Kind, typename... Arguments>
void transfer(VkCommandBuffer handle, Arguments... arguments) {
  const Command command(handle);
  const auto name = [&](const Probes& /*probes*/) {
    return name_transfer(command.device.objects, Kind::kVerb, Kind::object(arguments...));
  };
  command.time(wire::GpuKind::kTransfer, nullptr, name,
               [&] { (command.device.next.*kNext)(handle, arguments...); });
}

}  // namespace

PFN_vkVoidFunction find_transfer_hook(std::string_view name) {
#define HOOK(function, Kind) FRAMELENS_HOOK(function, transfer<&DeviceFunctions::function, Kind>)
#define HOOK_WITH_TWINS(function, Kind) \
  HOOK(function, Kind);                 \
  HOOK(function##2, Kind);              \
  HOOK(function##2KHR, Kind)
  HOOK_WITH_TWINS(CmdCopyBuffer, CopyBuffer);
  HOOK_WITH_TWINS(CmdCopyImage, CopyImage);
  HOOK_WITH_TWINS(CmdCopyBufferToImage, Upload);
  HOOK_WITH_TWINS(CmdCopyImageToBuffer, ReadBack);
  HOOK_WITH_TWINS(CmdBlitImage, Blit);
  HOOK_WITH_TWINS(CmdResolveImage, Resolve);
  HOOK(CmdFillBuffer, Fill);
  HOOK(CmdUpdateBuffer, Update);
  HOOK(CmdClearColorImage, Clear);
  HOOK(CmdClearDepthStencilImage, Clear);
#undef HOOK_WITH_TWINS
#undef HOOK
  return nullptr;
}

}  // namespace framelens::vulkan
