#include "gpu.h"

#include <sys/mman.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <numeric>

namespace {

constexpr VkFormat kFormat = VK_FORMAT_R8G8B8A8_UNORM;
constexpr uint32_t kLayers = 2;
constexpr size_t kValueWords = size_t{Gpu::kMostGroups} * 64;
constexpr size_t kPixelWords = size_t{Gpu::kImageSize} * Gpu::kImageSize * kLayers;
constexpr size_t kWords = kValueWords + kPixelWords + 3;
constexpr VkImageSubresourceRange kWholeImage{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0,
                                              VK_REMAINING_ARRAY_LAYERS};
constexpr VkAccessFlags kAnyAccess = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
constexpr VkPipelineStageFlags kAllStages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;

constexpr uint32_t kShader[] = {
#include "mix.comp.inc"
};

// As awkward for a layer as a chain can be: it cannot be written, the core features come last, and
// nothing can be read after its first structure.
const void* read_only_chain(const VkPhysicalDeviceFeatures& features) {
  struct Chain {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceConditionalRenderingFeaturesEXT conditions;
    VkPhysicalDeviceVulkan11Features features11;
    VkPhysicalDeviceVulkan12Features features12;
    VkPhysicalDeviceVulkan13Features features13;
  };
  constexpr size_t kPage = 4096;
  auto* pages = static_cast<std::byte*>(
      mmap(nullptr, 2 * kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  auto* chain = reinterpret_cast<Chain*>(pages + kPage - sizeof(Chain));
  *chain = {
      {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, nullptr, features},
      {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT, &chain->core, VK_TRUE},
      {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
       .pNext = &chain->conditions,
       .multiview = VK_TRUE},
      {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
       .pNext = &chain->features11,
       .drawIndirectCount = VK_TRUE,
       .timelineSemaphore = VK_TRUE},
      {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
       .pNext = &chain->features12,
       .synchronization2 = VK_TRUE,
       .dynamicRendering = VK_TRUE}};
  mprotect(pages, kPage, PROT_READ);
  mprotect(pages + kPage, kPage, PROT_NONE);
  return &chain->features13;
}

}  // namespace

void check(VkResult result, std::source_location where) {
  if (result >= VK_SUCCESS) return;
  std::fprintf(stderr, "%s:%u: Vulkan error %d\n", where.file_name(), where.line(), result);
  std::exit(1);
}

void barrier(VkCommandBuffer commands) {
  const VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, kAnyAccess, kAnyAccess};
  vkCmdPipelineBarrier(commands, kAllStages, kAllStages | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0,
                       nullptr, 0, nullptr);
}

void transition(VkCommandBuffer commands, VkImage image, VkImageLayout layout) {
  const VkImageMemoryBarrier change{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .dstAccessMask = kAnyAccess,
                                    .newLayout = layout,
                                    .image = image,
                                    .subresourceRange = kWholeImage};
  vkCmdPipelineBarrier(commands, kAllStages, kAllStages, 0, 0, nullptr, 0, nullptr, 1, &change);
}

VkCommandBuffer end(VkCommandBuffer commands) {
  check(vkEndCommandBuffer(commands));
  return commands;
}

Gpu::Gpu(bool presents, const VkPhysicalDeviceFeatures& features) {
  make_device(presents, features);
  pool = make_pool();
  const VkFenceCreateInfo fence_info{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  check(vkCreateFence(device, &fence_info, nullptr, &fence));
  make_buffer();
  image_ = make_image(kImageSize, VK_SAMPLE_COUNT_1_BIT, image_memory_, view_);
  make_passes();
  make_pipeline();
}

Gpu::~Gpu() {
  vkDestroyCommandPool(device, pool, nullptr);
  vkDestroyFence(device, fence, nullptr);
  vkDestroyPipeline(device, pipeline, nullptr);
  vkDestroyPipelineLayout(device, layout_, nullptr);
  vkDestroyDescriptorPool(device, descriptor_pool_, nullptr);
  vkDestroyDescriptorSetLayout(device, set_layout_, nullptr);
  vkDestroyFramebuffer(device, framebuffer_, nullptr);
  vkDestroyFramebuffer(device, multiview_framebuffer_, nullptr);
  vkDestroyRenderPass(device, pass, nullptr);
  vkDestroyRenderPass(device, multiview_pass_, nullptr);
  vkDestroyImageView(device, view_, nullptr);
  vkDestroyImage(device, image_, nullptr);
  vkFreeMemory(device, image_memory_, nullptr);
  vkDestroyBuffer(device, buffer, nullptr);
  vkFreeMemory(device, buffer_memory_, nullptr);
  vkDestroyDevice(device, nullptr);
  vkDestroyInstance(instance, nullptr);
}

void Gpu::make_device(bool presents, const VkPhysicalDeviceFeatures& features) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_3};
  const std::array instance_extensions{"VK_EXT_debug_utils", "VK_KHR_surface",
                                       "VK_KHR_xcb_surface"};
  const VkInstanceCreateInfo instance_info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                           .pApplicationInfo = &application,
                                           .enabledExtensionCount = presents ? 3U : 1U,
                                           .ppEnabledExtensionNames = instance_extensions.data()};
  check(vkCreateInstance(&instance_info, nullptr, &instance));
  uint32_t count = 1;
  check(vkEnumeratePhysicalDevices(instance, &count, &physical));

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue_info{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueCount = 1,
                                           .pQueuePriorities = &priority};
  const std::array extensions{"VK_KHR_create_renderpass2", "VK_KHR_device_group",
                              "VK_KHR_dynamic_rendering",  "VK_KHR_synchronization2",
                              "VK_KHR_copy_commands2",     "VK_EXT_conditional_rendering",
                              "VK_KHR_swapchain"};
  const VkDeviceCreateInfo device_info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                       .pNext = read_only_chain(features),
                                       .queueCreateInfoCount = 1,
                                       .pQueueCreateInfos = &queue_info,
                                       .enabledExtensionCount = presents ? 7U : 6U,
                                       .ppEnabledExtensionNames = extensions.data()};
  check(vkCreateDevice(physical, &device_info, nullptr, &device));
  vkGetDeviceQueue(device, 0, 0, &queue);
}

VkDeviceMemory Gpu::allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags flags) const {
  VkPhysicalDeviceMemoryProperties memory{};
  vkGetPhysicalDeviceMemoryProperties(physical, &memory);
  VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, 0};
  while ((needs.memoryTypeBits >> info.memoryTypeIndex & 1) == 0 ||
         (memory.memoryTypes[info.memoryTypeIndex].propertyFlags & flags) != flags) {
    ++info.memoryTypeIndex;
  }
  VkDeviceMemory allocated{};
  check(vkAllocateMemory(device, &info, nullptr, &allocated));
  return allocated;
}

void Gpu::make_buffer() {
  const VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = kWords * 4,
      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
               VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT |
               VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  check(vkCreateBuffer(device, &info, nullptr, &buffer));
  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(device, buffer, &needs);
  buffer_memory_ =
      allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  check(vkBindBufferMemory(device, buffer, buffer_memory_, 0));
  check(vkMapMemory(device, buffer_memory_, 0, kWords * 4, 0, reinterpret_cast<void**>(&words_)));
  std::iota(words_, words_ + kWords, 0);
  arguments_offset = (kValueWords + kPixelWords) * 4;
  arguments = reinterpret_cast<VkDispatchIndirectCommand*>(words_ + kValueWords + kPixelWords);
  *arguments = {1, 1, 1};
}

VkImage Gpu::make_image(uint32_t size, VkSampleCountFlagBits samples, VkDeviceMemory& memory,
                        VkImageView& view) const {
  const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = kFormat,
                               .extent = {size, size, 1},
                               .mipLevels = 1,
                               .arrayLayers = kLayers,
                               .samples = samples,
                               .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                        VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                        VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  VkImage image{};
  check(vkCreateImage(device, &info, nullptr, &image));
  VkMemoryRequirements needs{};
  vkGetImageMemoryRequirements(device, image, &needs);
  memory = allocate(needs, 0);
  check(vkBindImageMemory(device, image, memory, 0));
  const VkImageViewCreateInfo view_info{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                        .image = image,
                                        .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                        .format = kFormat,
                                        .subresourceRange = kWholeImage};
  check(vkCreateImageView(device, &view_info, nullptr, &view));

  VkCommandBuffer commands = begin();
  transition(commands, image, VK_IMAGE_LAYOUT_GENERAL);
  const VkClearColorValue black{};
  vkCmdClearColorImage(commands, image, VK_IMAGE_LAYOUT_GENERAL, &black, 1, &kWholeImage);
  barrier(commands);
  run({end(commands)});
  return image;
}

void Gpu::make_passes() {
  const VkAttachmentDescription attachment{.format = kFormat,
                                           .samples = VK_SAMPLE_COUNT_1_BIT,
                                           .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                           .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                           .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
  const VkAttachmentReference reference{0, VK_IMAGE_LAYOUT_GENERAL};
  const VkSubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &reference};
  VkRenderPassCreateInfo info{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                              .attachmentCount = 1,
                              .pAttachments = &attachment,
                              .subpassCount = 1,
                              .pSubpasses = &subpass};
  check(vkCreateRenderPass(device, &info, nullptr, &pass));
  const uint32_t both_views = 3;
  const VkRenderPassMultiviewCreateInfo multiview{
      .sType = VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
      .subpassCount = 1,
      .pViewMasks = &both_views};
  info.pNext = &multiview;
  check(vkCreateRenderPass(device, &info, nullptr, &multiview_pass_));

  VkFramebufferCreateInfo framebuffer{.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                      .renderPass = pass,
                                      .attachmentCount = 1,
                                      .pAttachments = &view_,
                                      .width = kImageSize,
                                      .height = kImageSize,
                                      .layers = 1};
  check(vkCreateFramebuffer(device, &framebuffer, nullptr, &framebuffer_));
  framebuffer.renderPass = multiview_pass_;
  check(vkCreateFramebuffer(device, &framebuffer, nullptr, &multiview_framebuffer_));
}

void Gpu::make_pipeline() {
  constexpr VkDescriptorType kType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  const VkDescriptorSetLayoutBinding binding{0, kType, 1, VK_SHADER_STAGE_COMPUTE_BIT};
  const VkDescriptorSetLayoutCreateInfo set_layout{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1, &binding};
  check(vkCreateDescriptorSetLayout(device, &set_layout, nullptr, &set_layout_));
  const VkDescriptorPoolSize size{kType, 1};
  const VkDescriptorPoolCreateInfo descriptor_pool{
      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &size};
  check(vkCreateDescriptorPool(device, &descriptor_pool, nullptr, &descriptor_pool_));
  const VkDescriptorSetAllocateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                        descriptor_pool_, 1, &set_layout_};
  check(vkAllocateDescriptorSets(device, &set, &set_));
  const VkDescriptorBufferInfo values{buffer, 0, kValueWords * 4};
  const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .dstSet = set_,
                                   .descriptorCount = 1,
                                   .descriptorType = kType,
                                   .pBufferInfo = &values};
  vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);

  const VkPipelineLayoutCreateInfo layout{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0,
                                          1, &set_layout_};
  check(vkCreatePipelineLayout(device, &layout, nullptr, &layout_));
  const VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                      sizeof(kShader), kShader};
  VkShaderModule module{};
  check(vkCreateShaderModule(device, &code, nullptr, &module));
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                VK_SHADER_STAGE_COMPUTE_BIT, module, "main"},
      .layout = layout_};
  check(vkCreateComputePipelines(device, {}, 1, &info, nullptr, &pipeline));
  vkDestroyShaderModule(device, module, nullptr);
}

VkCommandPool Gpu::make_pool() const {
  const VkCommandPoolCreateInfo info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                     VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
  VkCommandPool made{};
  check(vkCreateCommandPool(device, &info, nullptr, &made));
  return made;
}

VkCommandBuffer Gpu::begin(VkCommandBufferUsageFlags usage, VkCommandPool from) const {
  const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                         from ? from : pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer commands{};
  check(vkAllocateCommandBuffers(device, &info, &commands));
  const VkCommandBufferBeginInfo start{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, usage};
  check(vkBeginCommandBuffer(commands, &start));
  return commands;
}

VkCommandBuffer Gpu::begin_secondary(VkRenderPass inside) const {
  VkCommandBufferUsageFlags usage = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
  if (inside) usage |= VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
  return begin_secondary({VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO, nullptr, inside},
                         usage);
}

VkCommandBuffer Gpu::begin_secondary(const VkCommandBufferInheritanceInfo& inherited,
                                     VkCommandBufferUsageFlags usage) const {
  const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                         pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY, 1};
  VkCommandBuffer commands{};
  check(vkAllocateCommandBuffers(device, &info, &commands));
  const VkCommandBufferBeginInfo start{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, usage,
                                       &inherited};
  check(vkBeginCommandBuffer(commands, &start));
  return commands;
}

void Gpu::submit(std::initializer_list<VkCommandBuffer> buffers, VkFence signalled) const {
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = static_cast<uint32_t>(buffers.size()),
                          .pCommandBuffers = buffers.begin()};
  check(vkQueueSubmit(queue, 1, &info, signalled));
}

void Gpu::wait() const {
  check(vkWaitForFences(device, 1, &fence, VK_TRUE, UINT64_MAX));
  check(vkResetFences(device, 1, &fence));
}

void Gpu::run(std::initializer_list<VkCommandBuffer> buffers) const {
  submit(buffers, fence);
  wait();
}

VkRenderPassBeginInfo Gpu::pass_info(uint32_t width, bool multiview) {
  clear_.color.float32[0] = static_cast<float>(width) / kImageSize;
  return {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
          .renderPass = multiview ? multiview_pass_ : pass,
          .framebuffer = multiview ? multiview_framebuffer_ : framebuffer_,
          .renderArea = {{0, static_cast<int32_t>(width)}, {width, 1}},
          .clearValueCount = 1,
          .pClearValues = &clear_};
}

VkRenderingInfo Gpu::rendering_info(uint32_t width, VkRenderingFlags flags) {
  const VkRect2D area = pass_info(width).renderArea;
  attachment_ = {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                 .imageView = view_,
                 .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                 .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                 .clearValue = clear_};
  return {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
          .flags = flags,
          .renderArea = area,
          .layerCount = 1,
          .colorAttachmentCount = 1,
          .pColorAttachments = &attachment_};
}

void Gpu::bind_shader(VkCommandBuffer commands) const {
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 1, &set_, 0,
                          nullptr);
}

void Gpu::dispatch(VkCommandBuffer commands, uint32_t groups) const {
  bind_shader(commands);
  vkCmdDispatch(commands, groups, 1, 1);
  barrier(commands);
}

uint64_t Gpu::checksum() const {
  VkCommandBuffer commands = begin();
  barrier(commands);
  const VkBufferImageCopy region{.bufferOffset = kValueWords * 4,
                                 .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, kLayers},
                                 .imageExtent = {kImageSize, kImageSize, 1}};
  vkCmdCopyImageToBuffer(commands, image_, VK_IMAGE_LAYOUT_GENERAL, buffer, 1, &region);
  barrier(commands);
  run({end(commands)});
  return std::accumulate(words_, words_ + kWords, uint64_t{0},
                         [](uint64_t sum, uint32_t word) { return sum * 1099511628211 + word; });
}
