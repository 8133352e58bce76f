#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"
#include "box.glsl"

layout(location = 0) out vec3 position;
layout(location = 1) out vec3 shadow_position;
layout(location = 2) flat out vec3 normal;
layout(location = 3) flat out vec4 material;

void main() {
  position = box_position();
  normal = box_normal();
  // The offset keeps a surface from shadowing itself.
  shadow_position = world_to_shadow(position + normal * 0.07);
  shadow_position.xy = shadow_position.xy * 0.5 + 0.5;
  material = color_and_glow;
  gl_Position = view.world_to_clip * vec4(position, 1);
}
