#version 450
layout(push_constant) uniform Work { int rounds; };
layout(location = 0) out vec4 color;

void main() {
  float value = gl_FragCoord.x + gl_FragCoord.y;
  for (int i = 0; i < rounds; ++i) value = fract(value * 1.37 + 0.11);
  color = vec4(value);
}
