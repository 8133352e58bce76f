#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(local_size_x = 64) in;

struct Spark {
  vec3 position;
  float life;  // Seconds left.
  vec3 velocity;
  float unused;
};
layout(binding = 2) buffer Sparks { Spark sparks[]; };

const float kStep = 1.0 / 60;

float random(inout uint state) {
  state = state * 747796405u + 2891336453u;
  state = (state ^ state >> 15) * 277803737u;
  return float(state >> 8) / 16777216;
}

void main() {
  Spark spark = sparks[gl_GlobalInvocationID.x];
  if (spark.life <= 0) {
    uint state = gl_GlobalInvocationID.x * 9781u + floatBitsToUint(view.time);
    float angle = random(state) * 6.2832;
    vec3 outwards = vec3(cos(angle), 0, sin(angle)) * sqrt(random(state));
    spark.position = vec3(0, 0.5, 0) + outwards * 0.7;
    spark.velocity = vec3(0, 0.6 + 1.6 * random(state), 0) - outwards * 0.3;
    spark.life = 0.3 + 2.7 * pow(random(state), 4);
  }
  vec3 turbulence = sin(spark.position.yzx * 2.3 + view.time * vec3(2.1, 1.3, 1.7));
  spark.velocity += (vec3(0, 1.1, 0) + turbulence * 1.2 - spark.velocity * 0.4) * kStep;
  spark.position += spark.velocity * kStep;
  spark.life -= kStep;
  sparks[gl_GlobalInvocationID.x] = spark;
}
