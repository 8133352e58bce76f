#version 450

layout(location = 0) in vec2 offset;
layout(location = 1) flat in vec3 glow;
layout(location = 0) out vec4 color;

void main() { color = vec4(max(glow, 0) * max(1 - dot(offset, offset), 0), 0); }
