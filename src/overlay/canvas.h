// Draws rectangles and text. Places and sizes are in points, which `scale` turns into pixels.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace framelens::overlay {

using Color = uint32_t;  // 0xRRGGBB, in sRGB.

// Opaque pixels of 0xAARRGGBB, from the top.
struct Image {
  std::span<const uint32_t> row(int y) const {
    return pixels.subspan(static_cast<size_t>(y) * width, width);
  }

  int width = 0;
  int height = 0;
  std::span<const uint32_t> pixels;
};

struct Pen {
  Color color;
  double size = 13;
  bool is_bold = false;
};

class Canvas {
 public:
  explicit Canvas(std::string font);
  Canvas(const Canvas&) = delete;
  Canvas& operator=(const Canvas&) = delete;
  ~Canvas();

  void begin(double scale, double width, double height, Color ground);
  // The first so many points. It is valid until the next begin().
  Image finish(double height);

  // Its edges fall on whole pixels, and it is at least one pixel wide and high.
  void fill(double x, double y, double width, double height, Color color);

  // All text must be printable. `y` is the baseline. Both return the text's width.
  double write(double x, double y, std::string_view text, const Pen& pen);
  double write_right(double right, double y, std::string_view text, const Pen& pen);
  double width_of(std::string_view text, const Pen& pen);
  // With an ellipsis if something was cut. Empty if not even that fits.
  std::string fit(std::string_view text, double width, const Pen& pen);
  // Breaks at spaces where it can. The last line is cut.
  std::vector<std::string> wrap(std::string_view text, double width, size_t lines, const Pen& pen);

 private:
  struct Cairo;

  void use(const Pen& pen);
  // How many bytes fit, together with `suffix`.
  size_t fitting_bytes(std::string_view text, std::string_view suffix, double width,
                       const Pen& pen);

  std::unique_ptr<Cairo> cairo_;
  double scale_ = 1;
  int width_ = 0;
  int height_ = 0;
  std::vector<uint32_t> pixels_;
};

}  // namespace framelens::overlay
