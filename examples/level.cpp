#include "level.h"

#include <framelens/framelens.h>

#include <numbers>

namespace example {
namespace {

constexpr float kTurn = 2 * std::numbers::pi_v<float>;

void add_ground(Level& level, Random& random) {
  constexpr int kTiles = 7;
  constexpr float kHalf = kIslandRadius / kTiles / 2;
  for (int row = -kTiles; row <= kTiles; ++row) {
    for (int column = -kTiles; column <= kTiles; ++column) {
      const Vec3 at = Vec3{static_cast<float>(column), 0, static_cast<float>(row)} * (2 * kHalf);
      const float distance = length(at);
      if (distance > kIslandRadius) continue;
      const Vec3 color = distance < 3 ? Vec3{0.3F, 0.22F, 0.14F} : Vec3{0.14F, 0.3F, 0.08F};
      const float top = distance < 8 ? random.between(-0.05F, 0) : random.between(-0.45F, 0.1F);
      level.boxes.push_back({.center = at + Vec3{0, top - 0.25F, 0},
                             .half_size = {kHalf, 0.25F, kHalf},
                             .color = color * random.between(0.8F, 1.2F)});
      if (distance < kIslandRadius - 2) continue;
      const float depth = random.between(0.4F, 1.3F);
      level.boxes.push_back({.center = at + Vec3{0, top - 0.5F - depth, 0},
                             .half_size = {kHalf * 0.92F, depth, kHalf * 0.92F},
                             .color = Vec3{0.25F, 0.16F, 0.11F} * random.between(0.7F, 1.2F)});
    }
  }
}

void add_stones(Level& level, Random& random) {
  constexpr int kArches = 7;
  constexpr float kRadius = 7;
  for (int arch = 0; arch < kArches; ++arch) {
    const float angle = kTurn * static_cast<float>(arch) / kArches;
    const float height = random.between(2.6F, 3.6F);
    const auto color = [&] { return Vec3{0.42F, 0.4F, 0.38F} * random.between(0.8F, 1.1F); };
    for (const float side : {-0.16F, 0.16F}) {
      const Vec3 foot = on_circle(angle + side, kRadius);
      level.boxes.push_back({.center = foot + Vec3{0, height / 2 - 0.1F, 0},
                             .yaw = angle + side,
                             .half_size = {0.45F, height / 2 + 0.1F, 0.35F},
                             .color = color()});
      level.obstacles.push_back({foot, 0.9F});
    }
    level.boxes.push_back({.center = on_circle(angle, kRadius - 0.1F) + Vec3{0, height + 0.3F, 0},
                           .yaw = angle,
                           .half_size = {1.85F, 0.3F, 0.45F},
                           .color = color()});
  }
}

void add_fireplace(Level& level) {
  constexpr int kStones = 10;
  for (int stone = 0; stone < kStones; ++stone) {
    const float angle = kTurn * static_cast<float>(stone) / kStones;
    level.boxes.push_back({.center = on_circle(angle, 1.3F) + Vec3{0, 0.1F, 0},
                           .yaw = angle,
                           .half_size = {0.3F, 0.2F, 0.2F},
                           .color = {0.12F, 0.11F, 0.11F}});
  }
  for (const float yaw : {0.3F, 1.35F, 2.4F}) {
    level.boxes.push_back({.center = {0, 0.1F + yaw * 0.1F, 0},
                           .yaw = yaw,
                           .half_size = {0.14F, 0.12F, 0.9F},
                           .color = {0.2F, 0.05F, 0.02F},
                           .glow = 3});
  }
  level.obstacles.push_back({{}, 2.2F});
}

}  // namespace

Level build_level() {
  FRAMELENS_ZONE("build level");
  Level level;
  Random random;
  add_stones(level, random);
  add_fireplace(level);
  add_ground(level, random);
  return level;
}

}  // namespace example
