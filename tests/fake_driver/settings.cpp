#include "settings.h"

#include <cstdlib>
#include <sstream>

#include "driver.h"

namespace fake {
namespace {

Trigger parse_trigger(const std::string& text) {
  const size_t colon = text.find(':');
  return {text.substr(0, colon), std::stoull(text.substr(colon + 1))};
}

void apply(const std::string& key, const std::string& value, Settings& to) {
  if (key == "bits") {
    to.bits = std::stoi(value);
  } else if (key == "period") {
    to.period = std::stof(value);
  } else if (key == "drift") {
    to.drift = std::stod(value);
  } else if (key == "wrap_ns") {
    to.wrap_ns = std::stoll(value);
  } else if (key == "calibration") {
    to.calibration = value;
  } else if (key == "lacks") {
    to.lacks = value;
  } else if (key == "hardware") {
    to.hardware = true;
  } else if (key == "queues") {
    to.queues = true;
  } else if (key == "extensions") {
    to.extensions = true;
  } else if (key == "log_waits") {
    to.log_waits = true;
  } else if (key == "lose") {
    to.lose = parse_trigger(value);
  } else if (key == "refuse") {
    to.refuse = parse_trigger(value);
  } else if (key == "refuse_one") {
    to.refuse_one = parse_trigger(value);
  } else {
    give_up("FAKE_DRIVER has the unknown word " + key);
  }
}

Settings from_environment() {
  Settings parsed;
  const char* text = std::getenv("FAKE_DRIVER");
  std::istringstream words(text != nullptr ? text : "");
  for (std::string word; words >> word;) {
    const size_t equals = word.find('=');
    apply(word.substr(0, equals), word.substr(equals + 1), parsed);
  }
  return parsed;
}

}  // namespace

const Settings& settings() {
  static const auto* const parsed = new Settings(from_environment());
  return *parsed;
}

}  // namespace fake
