#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(location = 0) in vec4 position_and_life;
layout(location = 0) out vec2 offset;
layout(location = 1) flat out vec3 glow;

void main() {
  // One triangle around the unit circle.
  offset = vec2[](vec2(0, -2), vec2(-1.74, 1), vec2(1.74, 1))[gl_VertexIndex];
  float heat = clamp(1.25 - position_and_life.y * 0.4, 0, 1);
  glow = mix(vec3(3, 0.8, 0.12), vec3(0.8, 0.24, 0.04), heat) * min(position_and_life.w * 4, 1);
  gl_Position = view.world_to_clip * vec4(position_and_life.xyz, 1);
  gl_Position.xy += offset * view.lens * mix(0.06, 0.17, heat);
}
