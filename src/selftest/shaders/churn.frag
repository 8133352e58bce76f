#version 450

layout(push_constant) uniform Size { uint steps; };
layout(location = 0) out vec4 colour;

void main() {
  uint state = uint(gl_FragCoord.x) + 256u * uint(gl_FragCoord.y);
  for (uint i = 0u; i < steps; ++i) state = (state ^ state >> 7) * 2654435761u + i;
  colour = vec4(float(state & 255u) / 255.0);
}
