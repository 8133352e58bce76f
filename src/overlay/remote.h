// How `framelens overlay ACTION` reaches a running overlay: one word, and one answer, over an
// abstract Unix socket. That leaves nothing behind, and both ends check the other's user.
#pragma once

#include <poll.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"

namespace framelens::overlay {

// The first three are the values of Mode.
enum class Action : uint8_t { kCompact, kFull, kHidden, kCycle, kFreeze, kResume, kSave, kStatus };
inline constexpr std::array<std::string_view, 8> kActionNames{
    "compact", "full", "hidden", "cycle", "freeze", "resume", "save", "status"};

struct Caller {
  void answer(const Result<std::string>& text) const;

  UniqueFd connection;
  Action action{};
};

// The overlay's end. It never waits.
class RemoteControl {
 public:
  static Result<RemoteControl> open();

  void add_waits(std::vector<pollfd>& waits) const;
  std::vector<Caller> receive();

 private:
  UniqueFd listener_;
  std::vector<UniqueFd> silent_;
};

// The command's end. `pid` is that of the recorder or of its game, or 0 for the only overlay.
Result<std::string> ask_overlay(Action action, int pid);

}  // namespace framelens::overlay
