// Birds that keep together, keep their distance, and head for a goal.
#pragma once

#include <cstdint>
#include <vector>

#include "job_queue.h"
#include "navigation.h"
#include "scene.h"

namespace example {

class Flock {
 public:
  static constexpr int kBirds = 320;

  Flock();

  // Each bird's next state depends only on the last step, so the order of jobs does not matter.
  void step(float seconds, const Navigation& navigation, JobQueue& jobs);

  void add_boxes_to(std::vector<Box>& boxes) const;
  int count_near(Vec3 place) const;
  uint32_t checksum() const;

 private:
  struct Bird {
    Vec3 position;
    Vec3 velocity;
  };

  Vec3 flocking_force(const Bird& bird) const;
  Bird moved(const Bird& bird, float seconds, const Navigation& navigation) const;

  std::vector<Bird> birds_;
  std::vector<Bird> next_;
};

}  // namespace example
