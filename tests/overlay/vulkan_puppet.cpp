// overlay_vulkan [imageless]: clears windows to one colour, and does as it is told.
//
//   open FORMAT SPACE W H    a new window, with this VkFormat and VkColorSpaceKHR
//   resize N W H old|fresh   a new swapchain, made from the old one or after its end
//   close N
//   shot N PATH              the bytes of an image as it was presented
//   formats                  pairs of a format and a colour space that a window may have
//   hitch MS, load MS        one slow frame, or so much work in each
//   babble N                 so many zones, each with a long name of its own
//   leave                    destroys the device without its swapchains
#include <vulkan/vulkan_core.h>
#include <xcb/xcb.h>
// It needs the two above.
#include <framelens/framelens.h>
#include <vulkan/vulkan_xcb.h>

#include <array>
#include <cstdlib>
#include <map>
#include <random>
#include <string_view>
#include <utility>
#include <vector>

#include "gpu.h"
#include "orders.h"

namespace {

constexpr VkImageUsageFlags kUsage =
    VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
constexpr size_t kFramesInFlight = 2;

template <typename Item, typename Function, typename... Arguments>
std::vector<Item> list(Function function, Arguments... arguments) {
  uint32_t count = 0;
  check(function(arguments..., &count, nullptr));
  std::vector<Item> items(count);
  check(function(arguments..., &count, items.data()));
  return items;
}

struct Frame {
  VkCommandBuffer commands{};
  VkFence fence{};
};

struct Window {
  xcb_window_t id = 0;
  VkSurfaceKHR surface{};
  VkSurfaceFormatKHR format{};
  VkExtent2D extent{};
  VkRenderPass pass{};
  VkSwapchainKHR swapchain{};
  std::vector<VkImage> images;
  std::vector<VkImageView> views;
  std::vector<VkFramebuffer> framebuffers;
  std::vector<VkSemaphore> drawn;  // By image.
  std::vector<bool> is_fresh;      // Presented since the last order.
  std::array<VkSemaphore, kFramesInFlight> acquired{};
};

class Puppet {
 public:
  explicit Puppet(bool is_imageless) : is_imageless_(is_imageless) {
    const std::array extensions{"VK_KHR_surface", "VK_KHR_xcb_surface"};
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = VK_API_VERSION_1_2};
    const VkInstanceCreateInfo instance{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                        .pApplicationInfo = &application,
                                        .enabledExtensionCount = extensions.size(),
                                        .ppEnabledExtensionNames = extensions.data()};
    check(vkCreateInstance(&instance, nullptr, &instance_));
    physical_ = list<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance_).at(0);
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    const VkPhysicalDeviceImagelessFramebufferFeatures imageless{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGELESS_FRAMEBUFFER_FEATURES, nullptr, VK_TRUE};
    const char* swapchains = "VK_KHR_swapchain";
    const VkDeviceCreateInfo device{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                    .pNext = is_imageless ? &imageless : nullptr,
                                    .queueCreateInfoCount = 1,
                                    .pQueueCreateInfos = &queue,
                                    .enabledExtensionCount = 1,
                                    .ppEnabledExtensionNames = &swapchains};
    check(vkCreateDevice(physical_, &device, nullptr, &device_));
    vkGetDeviceQueue(device_, 0, 0, &queue_);
    const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                       VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    check(vkCreateCommandPool(device_, &pool, nullptr, &pool_));
    for (Frame& frame : frames_) {
      const VkCommandBufferAllocateInfo buffer{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                               nullptr, pool_, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
      check(vkAllocateCommandBuffers(device_, &buffer, &frame.commands));
      const VkFenceCreateInfo fence{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, nullptr,
                                    VK_FENCE_CREATE_SIGNALED_BIT};
      check(vkCreateFence(device_, &fence, nullptr, &frame.fence));
    }
  }

  void quit(bool is_tidy) {
    check(vkDeviceWaitIdle(device_));
    while (is_tidy && !windows_.empty()) close(windows_.begin()->first);
    for (const Frame& frame : frames_) vkDestroyFence(device_, frame.fence, nullptr);
    vkDestroyCommandPool(device_, pool_, nullptr);
    vkDestroyDevice(device_, nullptr);
    if (is_tidy) vkDestroyInstance(instance_, nullptr);
  }

  std::string formats() {
    Window window{.extent = {16, 16}};
    make_surface(window);
    std::string text;
    for (const auto& each :
         list<VkSurfaceFormatKHR>(vkGetPhysicalDeviceSurfaceFormatsKHR, physical_, window.surface))
      text += std::to_string(each.format) + "," + std::to_string(each.colorSpace) + " ";
    destroy_surface(window);
    return text;
  }

  int open(VkSurfaceFormatKHR format, VkExtent2D extent) {
    Window& window = windows_[opened_] = {.format = format, .extent = extent};
    make_surface(window);
    make_pass(window);
    for (VkSemaphore& semaphore : window.acquired) semaphore = make_semaphore();
    make_swapchain(window);
    return opened_++;
  }

  void resize(int number, VkExtent2D extent, bool from_old) {
    Window& window = windows_.at(number);
    drop_images(window);
    if (!from_old) vkDestroySwapchainKHR(device_, std::exchange(window.swapchain, {}), nullptr);
    window.extent = extent;
    const std::array sides{extent.width, extent.height};
    xcb_configure_window(x_, window.id, XCB_CONFIG_WINDOW_WIDTH | XCB_CONFIG_WINDOW_HEIGHT,
                         sides.data());
    make_swapchain(window);
  }

  void close(int number) {
    Window& window = windows_.at(number);
    drop_images(window);
    vkDestroySwapchainKHR(device_, window.swapchain, nullptr);
    for (VkSemaphore semaphore : window.acquired) vkDestroySemaphore(device_, semaphore, nullptr);
    vkDestroyRenderPass(device_, window.pass, nullptr);
    destroy_surface(window);
    windows_.erase(number);
  }

  // An image that comes back still holds what was presented, since the swapchain is not clipped.
  void shoot(int number, const std::string& path) {
    Window& window = windows_.at(number);
    const bool is_wide = window.format.format == VK_FORMAT_R16G16B16A16_SFLOAT ||
                         window.format.format == VK_FORMAT_R16G16B16A16_UNORM;
    const VkBufferCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size_t{window.extent.width} * window.extent.height * (is_wide ? 8 : 4),
        .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    check(vkCreateBuffer(device_, &info, nullptr, &shot_));
    VkBuffer buffer = shot_;
    VkDeviceMemory memory = readable_memory_for(buffer);
    window.is_fresh.assign(window.images.size(), false);
    while (shot_ != VK_NULL_HANDLE) draw(&window);
    check(vkDeviceWaitIdle(device_));
    void* bytes = nullptr;
    check(vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, &bytes));
    save_bytes(path, bytes, info.size);
    vkDestroyBuffer(device_, buffer, nullptr);
    vkFreeMemory(device_, memory, nullptr);
  }

  // All windows go into one submit and one present.
  void draw(const Window* shot = nullptr) {
    if (windows_.empty()) return;
    const size_t slot = frame_count_++ % kFramesInFlight;
    const Frame& frame = frames_[slot];
    check(vkWaitForFences(device_, 1, &frame.fence, VK_TRUE, UINT64_MAX));
    check(vkResetFences(device_, 1, &frame.fence));
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(frame.commands, &begin));
    std::vector<VkSwapchainKHR> swapchains;
    std::vector<uint32_t> indexes;
    std::vector<VkSemaphore> acquired;
    std::vector<VkSemaphore> drawn;
    for (auto& [number, window] : windows_) {
      uint32_t index = 0;
      check(vkAcquireNextImageKHR(device_, window.swapchain, UINT64_MAX, window.acquired[slot], {},
                                  &index));
      if (&window == shot && window.is_fresh[index]) read_back(frame.commands, window, index);
      window.is_fresh[index] = true;
      clear(frame.commands, window, index);
      swapchains.push_back(window.swapchain);
      indexes.push_back(index);
      acquired.push_back(window.acquired[slot]);
      drawn.push_back(window.drawn[index]);
    }
    check(vkEndCommandBuffer(frame.commands));
    const auto count = static_cast<uint32_t>(windows_.size());
    const std::vector<VkPipelineStageFlags> stages(count, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    const VkSubmitInfo submit{VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              nullptr,
                              count,
                              acquired.data(),
                              stages.data(),
                              1,
                              &frame.commands,
                              count,
                              drawn.data()};
    check(vkQueueSubmit(queue_, 1, &submit, frame.fence));
    const VkPresentInfoKHR present{VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                   nullptr,
                                   count,
                                   drawn.data(),
                                   count,
                                   swapchains.data(),
                                   indexes.data()};
    check(vkQueuePresentKHR(queue_, &present));
  }

 private:
  VkSemaphore make_semaphore() const {
    const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VkSemaphore semaphore{};
    check(vkCreateSemaphore(device_, &info, nullptr, &semaphore));
    return semaphore;
  }

  VkDeviceMemory readable_memory_for(VkBuffer buffer) const {
    constexpr VkMemoryPropertyFlags kReadable =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkMemoryRequirements needs{};
    vkGetBufferMemoryRequirements(device_, buffer, &needs);
    VkPhysicalDeviceMemoryProperties types{};
    vkGetPhysicalDeviceMemoryProperties(physical_, &types);
    VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size};
    while ((needs.memoryTypeBits >> info.memoryTypeIndex & 1) == 0 ||
           (types.memoryTypes[info.memoryTypeIndex].propertyFlags & kReadable) != kReadable) {
      ++info.memoryTypeIndex;
    }
    VkDeviceMemory memory{};
    check(vkAllocateMemory(device_, &info, nullptr, &memory));
    check(vkBindBufferMemory(device_, buffer, memory, 0));
    return memory;
  }

  void make_surface(Window& window) const {
    const xcb_screen_t* screen = xcb_setup_roots_iterator(xcb_get_setup(x_)).data;
    window.id = xcb_generate_id(x_);
    xcb_create_window(x_, XCB_COPY_FROM_PARENT, window.id, screen->root, 0, 0,
                      static_cast<uint16_t>(window.extent.width),
                      static_cast<uint16_t>(window.extent.height), 0, XCB_WINDOW_CLASS_INPUT_OUTPUT,
                      screen->root_visual, 0, nullptr);
    xcb_map_window(x_, window.id);
    const VkXcbSurfaceCreateInfoKHR info{VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR, nullptr, 0,
                                         x_, window.id};
    check(vkCreateXcbSurfaceKHR(instance_, &info, nullptr, &window.surface));
  }

  void destroy_surface(const Window& window) const {
    vkDestroySurfaceKHR(instance_, window.surface, nullptr);
    xcb_destroy_window(x_, window.id);
  }

  void make_pass(Window& window) const {
    const VkAttachmentDescription attachment{.format = window.format.format,
                                             .samples = VK_SAMPLE_COUNT_1_BIT,
                                             .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                             .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                             .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                             .finalLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR};
    const VkAttachmentReference target{0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    const VkSubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &target};
    const VkSubpassDependency before{VK_SUBPASS_EXTERNAL,
                                     0,
                                     VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                     VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                                     VK_ACCESS_MEMORY_WRITE_BIT,
                                     VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT};
    const VkRenderPassCreateInfo info{VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                      nullptr,
                                      0,
                                      1,
                                      &attachment,
                                      1,
                                      &subpass,
                                      1,
                                      &before};
    check(vkCreateRenderPass(device_, &info, nullptr, &window.pass));
  }

  void make_swapchain(Window& window) const {
    VkSurfaceCapabilitiesKHR limits{};
    check(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(physical_, window.surface, &limits));
    const VkSwapchainCreateInfoKHR info{.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                        .surface = window.surface,
                                        .minImageCount = limits.minImageCount,
                                        .imageFormat = window.format.format,
                                        .imageColorSpace = window.format.colorSpace,
                                        .imageExtent = window.extent,
                                        .imageArrayLayers = 1,
                                        .imageUsage = kUsage,
                                        .preTransform = limits.currentTransform,
                                        .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                        .presentMode = VK_PRESENT_MODE_FIFO_KHR,
                                        .oldSwapchain = window.swapchain};
    check(vkCreateSwapchainKHR(device_, &info, nullptr, &window.swapchain));
    vkDestroySwapchainKHR(device_, info.oldSwapchain, nullptr);
    window.images = list<VkImage>(vkGetSwapchainImagesKHR, device_, window.swapchain);
    window.is_fresh.assign(window.images.size(), false);
    for (VkImage image : window.images) {
      const VkImageViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                       .image = image,
                                       .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                       .format = window.format.format,
                                       .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
      check(vkCreateImageView(device_, &view, nullptr, &window.views.emplace_back()));
      const VkFramebufferAttachmentImageInfo like{
          VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENT_IMAGE_INFO,
          nullptr,
          0,
          kUsage,
          window.extent.width,
          window.extent.height,
          1,
          1,
          &window.format.format};
      const VkFramebufferAttachmentsCreateInfo attachments{
          VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENTS_CREATE_INFO, nullptr, 1, &like};
      const VkFramebufferCreateInfo framebuffer{
          VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
          is_imageless_ ? &attachments : nullptr,
          is_imageless_ ? VkFlags{VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT} : 0U,
          window.pass,
          1,
          &window.views.back(),
          window.extent.width,
          window.extent.height,
          1};
      check(
          vkCreateFramebuffer(device_, &framebuffer, nullptr, &window.framebuffers.emplace_back()));
      window.drawn.push_back(make_semaphore());
    }
  }

  void drop_images(Window& window) const {
    check(vkQueueWaitIdle(queue_));
    for (VkFramebuffer each : std::exchange(window.framebuffers, {}))
      vkDestroyFramebuffer(device_, each, nullptr);
    for (VkImageView each : std::exchange(window.views, {}))
      vkDestroyImageView(device_, each, nullptr);
    for (VkSemaphore each : std::exchange(window.drawn, {}))
      vkDestroySemaphore(device_, each, nullptr);
  }

  void read_back(VkCommandBuffer commands, const Window& window, uint32_t index) {
    const VkImageMemoryBarrier change{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                      .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT,
                                      .oldLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
                                      .newLayout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                                      .image = window.images[index],
                                      .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0, nullptr, 1, &change);
    const VkBufferImageCopy all{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                .imageExtent = {window.extent.width, window.extent.height, 1}};
    vkCmdCopyImageToBuffer(commands, change.image, change.newLayout, std::exchange(shot_, {}), 1,
                           &all);
    barrier(commands);
  }

  void clear(VkCommandBuffer commands, const Window& window, uint32_t index) const {
    const VkRenderPassAttachmentBeginInfo view{VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO,
                                               nullptr, 1, &window.views[index]};
    const VkClearValue magenta{.color = {{1, 0, 1, 1}}};
    const VkRenderPassBeginInfo info{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                     is_imageless_ ? &view : nullptr,
                                     window.pass,
                                     window.framebuffers[index],
                                     {{}, window.extent},
                                     1,
                                     &magenta};
    vkCmdBeginRenderPass(commands, &info, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdEndRenderPass(commands);
  }

  xcb_connection_t* x_ = xcb_connect(nullptr, nullptr);
  bool is_imageless_;
  VkInstance instance_{};
  VkPhysicalDevice physical_{};
  VkDevice device_{};
  VkQueue queue_{};
  VkCommandPool pool_{};
  std::array<Frame, kFramesInFlight> frames_;
  size_t frame_count_ = 0;
  std::map<int, Window> windows_;
  int opened_ = 0;
  VkBuffer shot_{};  // Until it has been filled.
};

void babble(int count) {
  std::minstd_rand random(count);
  for (std::string name(1000, ' '); count > 0; --count) {
    for (char& letter : name) letter = static_cast<char>('0' + random() % 75);
    FRAMELENS_ZONE_DYNAMIC(name.c_str());
  }
}

std::string obey(Puppet& puppet, std::string_view verb, std::istringstream& order) {
  if (verb == "formats") return puppet.formats();
  const int first = take<int>(order);
  if (verb == "open") {
    const VkSurfaceFormatKHR format{static_cast<VkFormat>(first),
                                    static_cast<VkColorSpaceKHR>(take<int>(order))};
    return std::to_string(puppet.open(format, {take<uint32_t>(order), take<uint32_t>(order)}));
  }
  if (verb == "resize") {
    const VkExtent2D extent{take<uint32_t>(order), take<uint32_t>(order)};
    puppet.resize(first, extent, take<std::string>(order) == "old");
  }
  if (verb == "babble") babble(first);
  if (verb == "close") puppet.close(first);
  if (verb == "shot") puppet.shoot(first, take<std::string>(order));
  if (verb == "hitch") plan_route(first);
  return "done";
}

}  // namespace

int main(int count, char** /*words*/) {
  Puppet puppet(count > 1);
  answer(std::to_string(getpid()));
  for (int load_ms = 0;; puppet.draw()) {
    if (load_ms > 0) plan_route(load_ms);
    auto order = next_order(load_ms == 0);
    if (!order) continue;
    const auto verb = take<std::string>(*order);
    if (verb == "quit" || verb == "leave") {
      puppet.quit(verb == "quit");
      return 0;
    }
    if (verb == "load") load_ms = take<int>(*order);
    answer(obey(puppet, verb, *order));
  }
}
