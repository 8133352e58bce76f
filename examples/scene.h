// What the game hands to the renderer. The shaders mirror both layouts.
#pragma once

#include <array>
#include <cmath>

#include "vector_math.h"

namespace example {

// Everything in the world is made of these.
struct Box {
  Vec3 center;
  float yaw;
  Vec3 half_size;
  float taper;  // 1 narrows the front to a point.
  Vec3 color;
  float glow;
};

struct View {
  std::array<float, 16> world_to_clip;  // Column by column.
  std::array<float, 2> lens;            // Clip-space size of one unit across and up.
  float time_s;
};

// A camera that circles the island.
inline View view_at(float time_s, float aspect) {
  constexpr float kZoom = 2.5F;
  constexpr float kNear = 5;
  constexpr float kFar = 60;
  const Vec3 eye = on_circle(0.5F + time_s * 0.12F, 23) + Vec3{0, 11.5F, 0};
  const Vec3 forward = normalize(Vec3{0, -0.4F, 0} - eye);
  const Vec3 right = normalize(cross(forward, {0, 1, 0}));

  View view{.lens = {kZoom / aspect, kZoom}, .time_s = time_s};
  const auto set_row = [&](int row, Vec3 axis, float offset) {
    view.world_to_clip[row] = axis.x;
    view.world_to_clip[row + 4] = axis.y;
    view.world_to_clip[row + 8] = axis.z;
    view.world_to_clip[row + 12] = offset - dot(axis, eye);
  };
  set_row(0, right * view.lens[0], 0);
  set_row(1, cross(forward, right) * view.lens[1], 0);  // Vulkan's y points down.
  set_row(2, forward * (kFar / (kFar - kNear)), -kNear * kFar / (kFar - kNear));
  set_row(3, forward, 0);
  return view;
}

}  // namespace example
