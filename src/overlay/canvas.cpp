#include "overlay/canvas.h"

#include <cairo.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace framelens::overlay {
namespace {

constexpr uint32_t kOpaque = 0xFF000000;
constexpr std::string_view kEllipsis = "…";

template <typename T>
using CairoPointer = std::unique_ptr<T, void (*)(T*)>;

bool starts_character(char byte) { return (static_cast<uint8_t>(byte) & 0xC0) != 0x80; }

// One of Unicode's noncharacters would make cairo refuse all further drawing.
std::string without_noncharacters(std::string_view text) {
  std::string kept;
  for (size_t at = 0; at < text.size();) {
    size_t size = 1;
    while (at + size < text.size() && !starts_character(text[at + size])) ++size;
    uint32_t code = static_cast<uint8_t>(text[at]) & (size == 1 ? 0x7F : 0x7F >> size);
    for (size_t i = 1; i < size; ++i) code = code << 6 | (text[at + i] & 0x3F);
    const bool is_refused = (code >= 0xFDD0 && code <= 0xFDEF) || (code & 0xFFFE) == 0xFFFE;
    kept += is_refused ? "\uFFFD" : text.substr(at, size);
    at += size;
  }
  return kept;
}

}  // namespace

struct Canvas::Cairo {
  CairoPointer<cairo_font_face_t> face(cairo_font_weight_t weight) const {
    return {cairo_toy_font_face_create(font.c_str(), CAIRO_FONT_SLANT_NORMAL, weight),
            cairo_font_face_destroy};
  }

  std::string font;
  CairoPointer<cairo_font_face_t> regular = face(CAIRO_FONT_WEIGHT_NORMAL);
  CairoPointer<cairo_font_face_t> bold = face(CAIRO_FONT_WEIGHT_BOLD);
  CairoPointer<cairo_t> context{nullptr, cairo_destroy};
  std::pair<double, bool> type{};  // The size and weight that the context has.
};

Canvas::Canvas(std::string font) : cairo_(new Cairo{std::move(font)}) {}
Canvas::~Canvas() = default;

void Canvas::begin(double scale, double width, double height, Color ground) {
  cairo_->context.reset();
  scale_ = scale;
  width_ = std::max(static_cast<int>(std::lround(width * scale)), 1);
  height_ = std::max(static_cast<int>(std::lround(height * scale)), 1);
  pixels_.assign(static_cast<size_t>(width_) * height_, kOpaque | ground);
  const CairoPointer<cairo_surface_t> surface(
      cairo_image_surface_create_for_data(reinterpret_cast<uint8_t*>(pixels_.data()),
                                          CAIRO_FORMAT_ARGB32, width_, height_, width_ * 4),
      cairo_surface_destroy);
  cairo_->context.reset(cairo_create(surface.get()));
  cairo_->type = {};
  // The desktop's subpixel order means nothing in a window that may be scaled or rotated.
  const CairoPointer<cairo_font_options_t> options(cairo_font_options_create(),
                                                   cairo_font_options_destroy);
  cairo_font_options_set_antialias(options.get(), CAIRO_ANTIALIAS_GRAY);
  cairo_font_options_set_hint_style(options.get(), CAIRO_HINT_STYLE_SLIGHT);
  cairo_set_font_options(cairo_->context.get(), options.get());
}

Image Canvas::finish(double height) {
  return {width_, std::clamp(static_cast<int>(std::lround(height * scale_)), 1, height_), pixels_};
}

// An image surface keeps no copy of its pixels, so they may be written beside cairo.
void Canvas::fill(double x, double y, double width, double height, Color color) {
  const auto span_of = [this](double start, double length, long limit) {
    const long from = std::lround(start * scale_);
    const long to = std::max(std::lround((start + length) * scale_), from + 1);
    return std::pair(std::clamp(from, 0L, limit), std::clamp(to, 0L, limit));
  };
  const auto [left, right] = span_of(x, width, width_);
  const auto [top, bottom] = span_of(y, height, height_);
  for (long row = top; row < bottom; ++row)
    std::fill_n(pixels_.begin() + row * width_ + left, right - left, kOpaque | color);
}

void Canvas::use(const Pen& pen) {
  if (std::exchange(cairo_->type, {pen.size, pen.is_bold}) == std::pair(pen.size, pen.is_bold))
    return;
  cairo_set_font_face(cairo_->context.get(), (pen.is_bold ? cairo_->bold : cairo_->regular).get());
  cairo_set_font_size(cairo_->context.get(), std::round(pen.size * scale_));
}

double Canvas::write(double x, double y, std::string_view text, const Pen& pen) {
  use(pen);
  cairo_t* context = cairo_->context.get();
  const auto channel = [&](int shift) { return (pen.color >> shift & 0xFF) / 255.0; };
  cairo_set_source_rgb(context, channel(16), channel(8), channel(0));
  const double left = std::round(x * scale_);
  cairo_move_to(context, left, std::round(y * scale_));
  cairo_show_text(context, without_noncharacters(text).c_str());
  double right = left;
  cairo_get_current_point(context, &right, nullptr);
  return (right - left) / scale_;
}

double Canvas::write_right(double right, double y, std::string_view text, const Pen& pen) {
  return write(right - width_of(text, pen), y, text, pen);
}

double Canvas::width_of(std::string_view text, const Pen& pen) {
  use(pen);
  cairo_text_extents_t extents{};
  cairo_text_extents(cairo_->context.get(), without_noncharacters(text).c_str(), &extents);
  return extents.x_advance / scale_;
}

size_t Canvas::fitting_bytes(std::string_view text, std::string_view suffix, double width,
                             const Pen& pen) {
  std::vector<size_t> ends;
  for (size_t end = 1; end <= text.size(); ++end) {
    if (end == text.size() || starts_character(text[end])) ends.push_back(end);
  }
  const auto too_wide = std::ranges::partition_point(ends, [&](size_t end) {
    return width_of(std::string(text.substr(0, end)).append(suffix), pen) <= width;
  });
  return too_wide == ends.begin() ? 0 : too_wide[-1];
}

std::string Canvas::fit(std::string_view text, double width, const Pen& pen) {
  if (width_of(text, pen) <= width) return std::string(text);
  const size_t size = fitting_bytes(text, kEllipsis, width, pen);
  return size == 0 ? "" : std::string(text.substr(0, size)).append(kEllipsis);
}

std::vector<std::string> Canvas::wrap(std::string_view text, double width, size_t lines,
                                      const Pen& pen) {
  std::vector<std::string> wrapped;
  while (wrapped.size() + 1 < lines && width_of(text, pen) > width) {
    const size_t size = fitting_bytes(text, "", width, pen);
    const size_t space = text.rfind(' ', size);
    const bool has_break = space != std::string_view::npos && space >= size / 3;
    wrapped.emplace_back(text.substr(0, has_break ? space : size));
    text.remove_prefix(has_break ? space + 1 : size);
  }
  wrapped.push_back(fit(text, width, pen));
  return wrapped;
}

}  // namespace framelens::overlay
