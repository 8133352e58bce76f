// The part of the world that never moves: a floating island with a stone circle and a fire.
#pragma once

#include <vector>

#include "scene.h"

namespace example {

inline constexpr float kIslandRadius = 12;

// An upright cylinder that birds fly around.
struct Obstacle {
  Vec3 center;
  float radius;
};

struct Level {
  std::vector<Box> boxes;
  std::vector<Obstacle> obstacles;
};

Level build_level();

}  // namespace example
