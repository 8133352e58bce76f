#version 450
// The fake driver's own work: shader.h describes it.
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 1) in;
layout(buffer_reference, buffer_reference_align = 8) buffer Timestamp { uint64_t value; };
layout(push_constant) uniform Job {
  uint64_t address;
  uint64_t stride;
  int64_t wrap_ns;
  double ticks_per_ns;
  uint64_t mask;
  uint64_t garbage_factor;
  uint busy_rounds;
};

void main() {
  // The result is never 0, which the compiler cannot know.
  uint busy = 1;
  for (uint round = 0; round < busy_rounds; ++round) busy = busy * busy * 6u + busy * 3u;
  if (address == 0 && busy != 0) return;

  Timestamp timestamp = Timestamp(address + gl_WorkGroupID.x * stride);
  uint64_t ticks = uint64_t(int64_t(double(int64_t(timestamp.value) - wrap_ns) * ticks_per_ns));
  timestamp.value = (ticks & mask) | (ticks * garbage_factor & ~mask);
}
