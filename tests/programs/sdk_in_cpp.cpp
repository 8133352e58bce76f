// Uses the SDK from C++11: strings, exceptions, recursion, and zones before and after main.
#include <framelens/framelens.h>

#include <string>

namespace {

struct Global {
  Global() noexcept { FRAMELENS_ZONE("constructor"); }
  ~Global() { FRAMELENS_ZONE("destructor"); }
} global;

void recurse(int depth) {
  FRAMELENS_ZONE(__func__);
  if (depth == 0) throw depth;
  recurse(depth - 1);
}

}  // namespace

int main() {
  FRAMELENS_THREAD_NAME(std::string("a name longer than the kernel's fifteen bytes"));
  int caught = 0;
  for (int i = 0; i < 3; ++i) {
    FRAMELENS_ZONE_DYNAMIC("pass " + std::to_string(i));
    try {
      recurse(4);
    } catch (int) {
      FRAMELENS_MARK(std::string("caught"));
      ++caught;
    }
  }
  const framelens::Zone zone(std::string("object"));
  framelens::counter("caught", caught);
  enum class Quality { kHigh = 2 };
  FRAMELENS_COUNTER("quality", Quality::kHigh);
  return caught == 3 ? 0 : 1;
}
