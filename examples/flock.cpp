#include "flock.h"

#include <framelens/framelens.h>

#include <algorithm>
#include <array>
#include <bit>
#include <string>

namespace example {
namespace {

struct Species {
  const char* name;
  Vec3 color;
};

constexpr std::array<Species, 4> kSpecies{{{"doves", {0.9F, 0.9F, 0.9F}},
                                           {"finches", {0.95F, 0.65F, 0.1F}},
                                           {"jays", {0.15F, 0.5F, 1}},
                                           {"robins", {0.9F, 0.15F, 0.1F}}}};
constexpr size_t kBirdsPerSpecies = Flock::kBirds / kSpecies.size();
constexpr float kSight = 1.6F;
constexpr float kCruisingHeight = 1.9F;

}  // namespace

Flock::Flock() : birds_(kBirds), next_(kBirds) {
  Random random;
  for (Bird& bird : birds_) {
    const float angle = random.between(0, 6.28F);
    bird.position = on_circle(angle, random.between(3, 11));
    bird.position.y = random.between(1, 3);
    bird.velocity = on_circle(angle + 1.57F, 4);
  }
}

void Flock::step(float seconds, const Navigation& navigation, JobQueue& jobs) {
  FRAMELENS_ZONE("move flock");
  for (size_t species = 0; species < kSpecies.size(); ++species) {
    jobs.add(std::string("steer ") + kSpecies[species].name, [&, species] {
      const size_t first = species * kBirdsPerSpecies;
      for (size_t index = first; index < first + kBirdsPerSpecies; ++index) {
        next_[index] = moved(birds_[index], seconds, navigation);
      }
    });
  }
  jobs.wait_for_all();
  birds_.swap(next_);
}

// Separation, alignment and cohesion, as in Craig Reynolds's boids.
Vec3 Flock::flocking_force(const Bird& bird) const {
  Vec3 apart{};
  Vec3 together{};
  float seen = 0;
  for (const Bird& other : birds_) {
    const Vec3 away = bird.position - other.position;
    const float distance = length(away);
    if (distance > kSight) continue;
    apart += away * (0.9F / (distance * distance * distance + 0.01F));
    together += (other.velocity - bird.velocity) * 1.5F - away;
    ++seen;  // At least itself.
  }
  return apart + together * (1 / seen);
}

Flock::Bird Flock::moved(const Bird& bird, float seconds, const Navigation& navigation) const {
  Vec3 force = flocking_force(bird) + navigation.direction_at(bird.position) * 5;
  force.y += (kCruisingHeight - bird.position.y) * 7 - bird.velocity.y;
  Vec3 velocity = bird.velocity + force * seconds;
  velocity = normalize(velocity) * std::clamp(length(velocity), 3.0F, 5.0F);
  return {bird.position + velocity * seconds, velocity};
}

void Flock::add_boxes_to(std::vector<Box>& boxes) const {
  for (size_t index = 0; index < birds_.size(); ++index) {
    const Bird& bird = birds_[index];
    boxes.push_back({.center = bird.position,
                     .yaw = std::atan2(bird.velocity.x, bird.velocity.z),
                     .half_size = {0.15F, 0.035F, 0.22F},
                     .taper = 1,
                     .color = kSpecies[index / kBirdsPerSpecies].color,
                     .glow = 0.2F});
  }
}

int Flock::count_near(Vec3 place) const {
  return static_cast<int>(std::ranges::count_if(
      birds_, [&](const Bird& bird) { return length(bird.position - place) < 4; }));
}

uint32_t Flock::checksum() const {
  uint32_t sum = 0;
  for (const Bird& bird : birds_) sum = sum * 31 + std::bit_cast<uint32_t>(bird.position.x);
  return sum;
}

}  // namespace example
