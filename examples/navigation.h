// Which way to fly, from anywhere on the island, to reach a goal without hitting anything.
#pragma once

#include <vector>

#include "level.h"

namespace example {

class Navigation {
 public:
  explicit Navigation(const Level& level);

  // Searches the whole grid, which is far finer than birds need. This is the game's hitch.
  void set_goal(Vec3 goal);

  // A unit vector along the ground. Any number of threads may ask at once.
  Vec3 direction_at(Vec3 position) const;

 private:
  std::vector<float> costs_;      // Of crossing each cell.
  std::vector<float> distances_;  // From each cell to the goal.
};

}  // namespace example
