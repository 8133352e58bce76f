// The little linear algebra that the game needs. Y points up.
#pragma once

#include <cmath>
#include <cstdint>

namespace example {

struct Vec3 {
  float x, y, z;
};

inline Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3 operator*(Vec3 a, float scale) { return {a.x * scale, a.y * scale, a.z * scale}; }
inline Vec3& operator+=(Vec3& a, Vec3 b) { return a = a + b; }

inline float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline float length(Vec3 a) { return std::sqrt(dot(a, a)); }
// Zero stays zero.
inline Vec3 normalize(Vec3 a) { return a * (1 / (length(a) + 1e-9F)); }

// A point on the ground, at `angle` radians from the z axis.
inline Vec3 on_circle(float angle, float radius) {
  return {std::sin(angle) * radius, 0, std::cos(angle) * radius};
}

// The same numbers in every run.
class Random {
 public:
  float between(float low, float high) {
    state_ = state_ * 6364136223846793005 + 1442695040888963407;
    return low + (high - low) * static_cast<float>(state_ >> 40) / (1 << 24);
  }

 private:
  uint64_t state_ = 1;
};

}  // namespace example
