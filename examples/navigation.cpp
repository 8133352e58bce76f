#include "navigation.h"

#include <framelens/framelens.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <queue>
#include <utility>

namespace example {
namespace {

constexpr int kSide = 768;
constexpr size_t kCells = size_t{kSide} * kSide;
constexpr float kCellSize = 2 * kIslandRadius / kSide;
constexpr float kObstacleCost = 30;

// The nearest cell that has a neighbour on every side.
int cell_at(Vec3 position) {
  const auto index = [](float coordinate) {
    return std::clamp(static_cast<int>((coordinate + kIslandRadius) / kCellSize), 1, kSide - 2);
  };
  return index(position.z) * kSide + index(position.x);
}

Vec3 position_of(int column, int row) {
  return {static_cast<float>(column) * kCellSize - kIslandRadius, 0,
          static_cast<float>(row) * kCellSize - kIslandRadius};
}

}  // namespace

Navigation::Navigation(const Level& level) : costs_(kCells, 1), distances_(kCells) {
  FRAMELENS_ZONE("build navigation grid");
  for (int row = 0; row < kSide; ++row) {
    for (int column = 0; column < kSide; ++column) {
      for (const Obstacle& obstacle : level.obstacles) {
        const Vec3 away = position_of(column, row) - obstacle.center;
        if (dot(away, away) < obstacle.radius * obstacle.radius) {
          costs_[row * kSide + column] = kObstacleCost;
        }
      }
    }
  }
}

// Dijkstra's algorithm, outwards from the goal.
void Navigation::set_goal(Vec3 goal) {
  FRAMELENS_ZONE("find paths");
  using Entry = std::pair<float, int>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> frontier;
  std::ranges::fill(distances_, std::numeric_limits<float>::infinity());
  distances_[cell_at(goal)] = 0;
  frontier.emplace(0, cell_at(goal));
  while (!frontier.empty()) {
    const auto [distance, cell] = frontier.top();
    frontier.pop();
    if (distance > distances_[cell]) continue;
    const int row = cell / kSide;
    const int column = cell % kSide;
    for (int z = std::max(row - 1, 0); z <= std::min(row + 1, kSide - 1); ++z) {
      for (int x = std::max(column - 1, 0); x <= std::min(column + 1, kSide - 1); ++x) {
        const int next = z * kSide + x;
        const float through = distance + costs_[next] * (x != column && z != row ? 1.414F : 1);
        if (through >= distances_[next]) continue;
        distances_[next] = through;
        frontier.emplace(through, next);
      }
    }
  }
}

Vec3 Navigation::direction_at(Vec3 position) const {
  const int cell = cell_at(position);
  return normalize({distances_[cell - 1] - distances_[cell + 1], 0,
                    distances_[cell - kSide] - distances_[cell + kSide]});
}

}  // namespace example
