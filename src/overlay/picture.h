// Lays the panels out, and draws them.
#pragma once

#include "overlay/canvas.h"
#include "overlay/readout.h"

namespace framelens::overlay {

struct Scene {
  const Readout& readout;
  const Settings& settings;
  std::vector<Panel> panels;
  bool is_full;        // Otherwise they are drawn smaller.
  std::string notice;  // A line at the top, if any.
};

// What the picture and its margin are enlarged by, in a window of this size.
double scale_for(const Settings& settings, int window_width, int window_height);

// Where the window is too low, the GPU and the threads get fewer rows.
Image draw_picture(Canvas& canvas, const Scene& scene, int window_width, int window_height);

}  // namespace framelens::overlay
