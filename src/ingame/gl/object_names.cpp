#include "ingame/gl/object_names.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>
#include <vector>

namespace framelens::gl {
namespace {

constinit std::atomic<uint64_t> programs_generation{0};

std::string_view suffix_of(GLint component_type) {
  switch (component_type) {
    case GL_FLOAT:
      return "F";
    case GL_INT:
      return "I";
    case GL_UNSIGNED_INT:
      return "UI";
    case GL_SIGNED_NORMALIZED:
      return "_SNORM";
    default:
      return "";
  }
}

}  // namespace

void ObjectNames::forget_programs() { ++programs_generation; }

GLint ObjectNames::ask(GLenum attachment, GLenum what) const {
  GLint value = 0;
  gl_.GetFramebufferAttachmentParameteriv(GL_FRAMEBUFFER, attachment, what, &value);
  return value;
}

ObjectName ObjectNames::label_of(GLenum type, GLuint name) const {
  if (gl_.GetObjectLabel == nullptr || name == 0) return {};
  std::array<char, 256> label{};
  gl_.GetObjectLabel(type, name, label.size() - 1, nullptr, label.data());
  return {label.data(), label[0] != '\0'};
}

void ObjectNames::note_size(GLenum target, Size size) {
  if (!gl_.has_framebuffers || gl_.GetTextureLevelParameteriv != nullptr) return;
  if (target == GL_RENDERBUFFER) {
    renderbuffer_sizes_[gl_.binding(GL_RENDERBUFFER_BINDING)] = size;
  } else if (target == GL_TEXTURE_2D) {
    texture_sizes_[gl_.binding(GL_TEXTURE_BINDING_2D)] = size;
  }
}

ObjectNames::Size ObjectNames::size_of(GLenum attachment) const {
  const bool is_texture = ask(attachment, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) == GL_TEXTURE;
  const auto image = static_cast<GLuint>(ask(attachment, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME));
  Size size;
  if (gl_.GetTextureLevelParameteriv == nullptr) {
    const auto& sizes = is_texture ? texture_sizes_ : renderbuffer_sizes_;
    if (const auto found = sizes.find(image); found != sizes.end()) size = found->second;
  } else if (is_texture && gl_.IsTexture(image) == GL_TRUE) {
    gl_.GetTextureLevelParameteriv(image, 0, GL_TEXTURE_WIDTH, &size.width);
    gl_.GetTextureLevelParameteriv(image, 0, GL_TEXTURE_HEIGHT, &size.height);
  } else if (!is_texture && gl_.IsRenderbuffer(image) == GL_TRUE) {
    gl_.GetNamedRenderbufferParameteriv(image, GL_RENDERBUFFER_WIDTH, &size.width);
    gl_.GetNamedRenderbufferParameteriv(image, GL_RENDERBUFFER_HEIGHT, &size.height);
  }
  if (!is_texture || size.width <= 0) return size;
  const GLint level = std::clamp(ask(attachment, GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL), 0, 30);
  return {std::max(size.width >> level, 1), std::max(size.height >> level, 1)};
}

// RGBA8, R11G11B10F, SRGBA8, D24 or S8.
std::string ObjectNames::format_of(GLenum attachment) const {
  const bool is_depth = attachment == GL_DEPTH_ATTACHMENT;
  const bool is_stencil = attachment == GL_STENCIL_ATTACHMENT;
  if (!gl_.describes_attachments) return is_depth ? "depth" : is_stencil ? "stencil" : "color";
  if (is_stencil) {
    return "S" + std::to_string(ask(attachment, GL_FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE));
  }
  std::string letters;
  std::string with_bits;
  std::vector<GLint> bits;
  for (size_t channel = 0; channel < 5; ++channel) {
    const auto what = static_cast<GLenum>(GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE + channel);
    const GLint size = ask(attachment, what);
    if (size == 0) continue;
    letters += "RGBAD"[channel];
    with_bits += letters.back() + std::to_string(size);
    bits.push_back(size);
  }
  if (bits.empty()) return "empty";
  const bool all_equal = std::ranges::min(bits) == std::ranges::max(bits);
  std::string format = all_equal ? letters + std::to_string(bits[0]) : with_bits;
  if (!is_depth && ask(attachment, GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING) == GL_SRGB) {
    format.insert(0, "S");
  }
  return format.append(suffix_of(ask(attachment, GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE)));
}

std::string ObjectNames::describe(GLuint framebuffer, uint32_t samples) const {
  if (framebuffer == 0) return "window";
  std::vector<GLenum> attachments;
  attachments.reserve(gl_.color_attachments + 2);
  for (GLint i = 0; i < gl_.color_attachments; ++i) attachments.push_back(GL_COLOR_ATTACHMENT0 + i);
  attachments.insert(attachments.end(), {GL_DEPTH_ATTACHMENT, GL_STENCIL_ATTACHMENT});
  std::erase_if(attachments, [&](GLenum attachment) {
    return ask(attachment, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) == GL_NONE;
  });
  if (attachments.empty()) return "no attachments";

  std::string text;
  if (const Size size = size_of(attachments[0]); size.width > 0) {
    text = std::to_string(size.width) + "x" + std::to_string(size.height) + " ";
  }
  for (const GLenum attachment : attachments) {
    if (attachment != attachments[0]) text += " + ";
    text += format_of(attachment);
  }
  if (samples > 1) text += " x" + std::to_string(samples);
  return text;
}

const Target& ObjectNames::draw_target() {
  if (const auto found = targets_.find(bound_); found != targets_.end()) return found->second;
  // The game's bind may have failed.
  bound_ = gl_.has_framebuffers ? gl_.binding(GL_DRAW_FRAMEBUFFER_BINDING) : 0;
  Target target{.framebuffer = bound_};
  target.samples_per_pixel = std::max(gl_.integer(GL_SAMPLES), 1);
  if (bound_ != 0 && gl_.IsFramebuffer(bound_) == GL_TRUE) {
    target.name = label_of(GL_FRAMEBUFFER, bound_);
  }
  if (!target.name.by_game) target.name.text = describe(bound_, target.samples_per_pixel);
  return targets_[bound_] = std::move(target);
}

const ObjectName& ObjectNames::current_program() {
  const uint64_t generation = programs_generation;
  if (std::exchange(programs_generation_, generation) != generation) programs_.clear();
  const GLuint program = gl_.has_programs ? gl_.binding(GL_CURRENT_PROGRAM) : 0;
  ObjectName& name = programs_[program];
  if (name.text.empty()) name = label_of(GL_PROGRAM, program);
  if (name.text.empty()) {
    name.text = program != 0 ? "program " + std::to_string(program) : "no program";
  }
  return name;
}

}  // namespace framelens::gl
