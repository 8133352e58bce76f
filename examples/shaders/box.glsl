// Builds a box of 36 vertices from one instance. The inputs mirror Box in scene.h.
layout(location = 0) in vec4 center_and_yaw;
layout(location = 1) in vec4 half_size_and_taper;
layout(location = 2) in vec4 color_and_glow;

vec3 turn(vec3 v) {
  float c = cos(center_and_yaw.w), s = sin(center_and_yaw.w);
  return vec3(c * v.x + s * v.z, v.y, c * v.z - s * v.x);
}

// Turns a vector on the face that looks along z into one on this vertex's face.
vec3 onto_face(vec3 v) {
  int face = gl_VertexIndex / 6;
  if (face >= 3) v = -v.yxz;
  return face % 3 == 0 ? v : face % 3 == 1 ? v.zxy : v.yzx;
}

vec3 box_normal() { return turn(onto_face(vec3(0, 0, 1))); }

vec3 box_position() {
  int bit = 1 << gl_VertexIndex % 6;
  vec3 corner = onto_face(vec3((bit & 0x16) != 0 ? 1 : -1, (bit & 0x34) != 0 ? 1 : -1, 1));
  if (corner.z > 0) corner.xy *= 1 - half_size_and_taper.w;
  return center_and_yaw.xyz + turn(corner * half_size_and_taper.xyz);
}
