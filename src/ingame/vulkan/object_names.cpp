#include "ingame/vulkan/object_names.h"

#include <charconv>
#include <span>

#include "ingame/vulkan/format_names.h"
#include "ingame/vulkan/hooks.h"

namespace framelens::vulkan {
namespace {

// Appends " FORMAT", then " + FORMAT".
class FormatList {
 public:
  explicit FormatList(Name& name) : name_(name) {}

  void add(VkFormat format) {
    name_ << std::exchange(separator_, " + ");
    if (const std::string_view known = format_name(format); !known.empty()) {
      name_ << known;
    } else {
      name_ << "format " << static_cast<uint32_t>(format);
    }
  }

 private:
  Name& name_;
  std::string_view separator_ = " ";
};

template <typename RenderPassInfo>
std::string describe_attachments(const RenderPassInfo& info) {
  Name text;
  FormatList formats(text);
  for (const auto& attachment : std::span(info.pAttachments, info.attachmentCount)) {
    formats.add(attachment.format);
  }
  return std::string(text.view());
}

uint32_t hash_of(const VkShaderModuleCreateInfo& info) {
  uint64_t hash = 0;
  for (const uint32_t word : std::span(info.pCode, info.codeSize / sizeof(uint32_t))) {
    hash = (hash ^ hash >> 32 ^ word) * 0x9E3779B97F4A7C15;
  }
  return static_cast<uint32_t>(hash >> 32);
}

void add_label(Name& name, std::string_view label) {
  // The rest of the name must still fit.
  if (!label.empty()) name << label.substr(0, 120) << ": ";
}

void add_size(Name& name, const VkRect2D& area) {
  name << area.extent.width << "x" << area.extent.height;
}

}  // namespace

Name& Name::operator<<(uint32_t number) {
  std::array<char, 10> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), number).ptr;
  return *this << std::string_view(digits.data(), end);
}

std::string queue_name(uint32_t family, uint32_t index) {
  Name name;
  name << "queue " << family << "." << index;
  return std::string(name.view());
}

void ObjectNames::add(VkImageView view, const VkImageViewCreateInfo& info) {
  formats_.insert(view, info.format);
}

void ObjectNames::add(VkRenderPass pass, const VkRenderPassCreateInfo& info) {
  passes_.insert(pass, {.description = describe_attachments(info)});
}

void ObjectNames::add(VkRenderPass pass, const VkRenderPassCreateInfo2& info) {
  passes_.insert(pass, {.description = describe_attachments(info)});
}

void ObjectNames::add(VkShaderModule module, const VkShaderModuleCreateInfo& info) {
  hashes_.insert(module, hash_of(info));
}

void ObjectNames::add(VkPipeline pipeline, const VkComputePipelineCreateInfo& info) {
  std::optional<uint32_t> hash;
  hashes_.visit(info.stage.module, [&](uint32_t known) { hash = known; });
  if (const auto* code = find_in_chain<VkShaderModuleCreateInfo>(
          info.stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO)) {
    hash = hash_of(*code);
  }
  std::string text = "shader";
  if (hash) {
    text += ' ';
    for (int shift = 28; shift >= 0; shift -= 4) text += "0123456789abcdef"[*hash >> shift & 15];
  }
  if (info.stage.pName != nullptr && std::string_view(info.stage.pName) != "main") {
    text.append(" ").append(info.stage.pName);
  }
  pipelines_.insert(pipeline, {.description = std::move(text)});
}

void ObjectNames::rename(const VkDebugUtilsObjectNameInfoEXT& info) {
  const auto set = [&](Object& object) {
    object.given_name = info.pObjectName != nullptr ? info.pObjectName : "";
  };
  if (info.objectType == VK_OBJECT_TYPE_RENDER_PASS) {
    passes_.visit(reinterpret_cast<VkRenderPass>(info.objectHandle), set);
  } else if (info.objectType == VK_OBJECT_TYPE_PIPELINE) {
    pipelines_.visit(reinterpret_cast<VkPipeline>(info.objectHandle), set);
  }
}

Name ObjectNames::of_pass(const VkRenderPassBeginInfo& info, std::string_view label) {
  Name name;
  add_label(name, label);
  add_size(name, info.renderArea);
  passes_.visit(info.renderPass, [&](const Object& pass) {
    name << pass.description;
    if (!pass.given_name.empty()) name = Name() << pass.given_name;
  });
  return name;
}

Name ObjectNames::of_pass(const VkRenderingInfo& info, std::string_view label) {
  Name name;
  add_label(name, label);
  add_size(name, info.renderArea);
  FormatList formats(name);
  const auto add_format = [&](const VkRenderingAttachmentInfo* attachment) {
    if (attachment == nullptr || attachment->imageView == VK_NULL_HANDLE) return false;
    formats_.visit(attachment->imageView, [&](VkFormat format) { formats.add(format); });
    return true;
  };
  for (const auto& color : std::span(info.pColorAttachments, info.colorAttachmentCount)) {
    add_format(&color);
  }
  // Where a pass has both, they are one image view.
  if (!add_format(info.pDepthAttachment)) add_format(info.pStencilAttachment);
  return name;
}

Name ObjectNames::of_dispatch(VkPipeline pipeline, std::optional<GroupCounts> groups,
                              std::string_view label) {
  Name name;
  add_label(name, label);
  bool known = false;
  bool named = false;
  pipelines_.visit(pipeline, [&](const Object& object) {
    known = true;
    named = !object.given_name.empty();
    name << object.description;
    if (named) name = Name() << object.given_name;
  });
  if (named) return name;
  if (!known) name << "shader";
  if (!groups) return name << " indirect";
  return name << " " << (*groups)[0] << "x" << (*groups)[1] << "x" << (*groups)[2];
}

}  // namespace framelens::vulkan
