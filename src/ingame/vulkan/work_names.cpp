#include "ingame/vulkan/work_names.h"

#include <span>

#include "ingame/vulkan/format_names.h"

namespace framelens::vulkan {
namespace {

void use_given_name(WorkName& name, const Objects::Named& object) {
  if (object.given_name.empty()) return;
  name.text.cut_to(0);
  name.text << object.given_name;
  name.by_game = true;
}

// The view's name, or else its image's, or else its format.
void add_attachment(gpu::Name& text, Objects& objects, const Objects::View& view) {
  const size_t before = text.size();
  text << view.given_name;
  if (text.size() == before) {
    objects.images.visit(view.image,
                         [&](const Objects::Image& image) { text << image.given_name; });
  }
  if (text.size() == before) add_format(text, view.format);
}

WorkName name_pipeline(Objects& objects, std::string_view prefix, VkPipeline pipeline) {
  WorkName name;
  name.text << prefix;
  objects.pipelines.visit(pipeline, [&](const Objects::Pipeline& known) {
    name.text << known.shaders;
    use_given_name(name, known);
  });
  if (!name.by_game && name.text.size() == prefix.size()) name.text << "shader";
  return name;
}

void add_groups(WorkName& name, const Groups& groups) {
  if (name.by_game) return;
  if (groups) {
    name.text << " " << (*groups)[0] << "x" << (*groups)[1] << "x" << (*groups)[2];
  } else {
    name.text << " indirect";
  }
}

// Buffers come in all sizes, and would each have a row of their own.
void add_size_class(gpu::Name& text, VkDeviceSize size) {
  constexpr std::array<std::string_view, 4> kUnits{" KiB", " MiB", " GiB", " TiB"};
  int log2 = 2;  // Of KiB.
  while (log2 < 38 && VkDeviceSize{1024} << log2 < size) log2 += 2;
  text << "buffer of up to " << (uint64_t{1} << log2 % 10) << kUnits[log2 / 10];
}

}  // namespace

WorkName plain_name(std::string_view text) {
  WorkName name;
  name.text << text;
  return name;
}

WorkName name_pass(Objects& objects, const VkRenderPassBeginInfo& info) {
  WorkName name;
  name.text << info.renderArea.extent.width << "x" << info.renderArea.extent.height;
  const size_t size_only = name.text.size();
  objects.framebuffers.visit(info.framebuffer, [&](const Objects::Named& framebuffer) {
    if (!framebuffer.given_name.empty()) name.text << " " << framebuffer.given_name;
  });
  objects.passes.visit(info.renderPass, [&](const Objects::Pass& pass) {
    if (name.text.size() == size_only) name.text << pass.formats;
    use_given_name(name, pass);
  });
  return name;
}

WorkName name_pass(Objects& objects, const VkRenderingInfo& info) {
  WorkName name;
  name.text << info.renderArea.extent.width << "x" << info.renderArea.extent.height;
  std::string_view separator = " ";
  const auto add = [&](const VkRenderingAttachmentInfo* attachment) {
    return attachment != nullptr &&
           objects.views.visit(attachment->imageView, [&](const Objects::View& view) {
             add_attachment(name.text << std::exchange(separator, " + "), objects, view);
           });
  };
  for (const auto& color : std::span(info.pColorAttachments, info.colorAttachmentCount)) {
    add(&color);
  }
  // Where a pass has both, they are one image view.
  if (!add(info.pDepthAttachment)) add(info.pStencilAttachment);
  return name;
}

WorkName name_draw(Objects& objects, VkPipeline pipeline) {
  return name_pipeline(objects, "", pipeline);
}

WorkName name_dispatch(Objects& objects, VkPipeline pipeline, const Groups& groups) {
  WorkName name = name_pipeline(objects, "", pipeline);
  add_groups(name, groups);
  return name;
}

WorkName name_rays(Objects& objects, VkPipeline pipeline, const Groups& groups) {
  WorkName name = name_pipeline(objects, "rays from ", pipeline);
  add_groups(name, groups);
  return name;
}

WorkName name_transfer(Objects& objects, std::string_view verb, VkImage image) {
  WorkName name;
  name.text << verb << " ";
  const bool known = objects.images.visit(image, [&](const Objects::Image& found) {
    name.text << found.given_name;
    if (!found.given_name.empty()) return;
    name.text << found.extent.width << "x" << found.extent.height;
    if (found.extent.depth > 1) name.text << "x" << found.extent.depth;
    add_format(name.text << " ", found.format);
  });
  if (!known) name.text << "swapchain image";
  return name;
}

WorkName name_transfer(Objects& objects, std::string_view verb, VkBuffer buffer) {
  WorkName name;
  name.text << verb << " ";
  const bool known = objects.buffers.visit(buffer, [&](const Objects::Buffer& found) {
    name.text << found.given_name;
    if (found.given_name.empty()) add_size_class(name.text, found.size);
  });
  if (!known) name.text << "buffer";
  return name;
}

}  // namespace framelens::vulkan
