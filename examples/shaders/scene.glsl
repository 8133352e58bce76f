// What all shaders know. The block mirrors View in scene.h.
layout(push_constant) uniform View {
  mat4 world_to_clip;
  vec2 lens;
  float time;
} view;

const vec3 kToSun = normalize(vec3(-0.75, 0.5, 0.45));

// The sun's orthographic view of the island.
vec3 world_to_shadow(vec3 position) {
  const vec3 right = normalize(cross(vec3(0, 1, 0), kToSun));
  const vec3 up = cross(kToSun, right);
  return vec3(dot(position, right) / 14, -dot(position, up) / 11, 0.5 - dot(position, kToSun) / 40);
}
