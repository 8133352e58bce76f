#version 450
// Every run changes the values, so a dispatch that is dropped or repeated shows in the checksum.
layout(local_size_x = 64) in;
layout(binding = 0) buffer Values { uint values[]; };

void main() {
  uint value = values[gl_GlobalInvocationID.x];
  for (uint round = 0; round < 200; ++round) value = value * 1664525u + gl_NumWorkGroups.x;
  values[gl_GlobalInvocationID.x] = value;
}
