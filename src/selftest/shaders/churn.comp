#version 450

layout(local_size_x = 64) in;
layout(push_constant) uniform Size { uint steps; };
layout(binding = 0) writeonly buffer Result { uint result; };

void main() {
  uint state = gl_GlobalInvocationID.x + 16384u * gl_GlobalInvocationID.y;
  for (uint i = 0u; i < steps; ++i) state = (state ^ state >> 7) * 2654435761u + i;
  // The store is rare, but the compiler must keep the loop for it.
  if (state == 0x9e3779b9u) result = state;
}
