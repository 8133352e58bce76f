#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(binding = 0) uniform sampler2DShadow shadow_map;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 shadow_position;
layout(location = 2) flat in vec3 normal;
layout(location = 3) flat in vec4 material;
layout(location = 0) out vec4 color;

void main() {
  float sun = max(dot(normal, kToSun), 0) * textureLod(shadow_map, shadow_position, 0);
  float sky = 0.65 + 0.35 * normal.y;

  vec3 to_fire = vec3(0, 1.4, 0) - position;
  float nearness = inversesqrt(dot(to_fire, to_fire) + 1);
  float flicker = 0.8 + 0.5 * abs(fract(view.time * 3.1) - 0.5);
  float fire = max(dot(normal, to_fire), 0) * nearness * nearness * nearness * flicker;

  vec3 light = sun * vec3(2.5, 1.65, 1.0) + sky * vec3(0.2, 0.24, 0.42) + fire * vec3(14, 4.5, 1);
  color = vec4(material.rgb * (light + material.a), 1);
}
