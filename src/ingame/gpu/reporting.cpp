#include "ingame/gpu/reporting.h"

#include <algorithm>
#include <cstdlib>

#include "ingame/runtime/runtime.h"
#include "wire/gpu_settings.h"

namespace framelens::gpu {

bool announce_queue(const wire::GpuQueue& queue, std::string_view device,
                    const wire::GpuDriver& driver, std::string_view driver_key) {
  Text<wire::kMaxTextBytes> text;
  text << driver_key;
  std::ranges::replace(text.from(0), '\n', ' ');
  for (const std::string_view name : wire::kDriverVariables) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): they are views of literals.
    const char* set = std::getenv(name.data());
    if (set == nullptr) continue;
    const std::string_view value = set;
    const bool fits = text.size() + name.size() + value.size() + 2 <= wire::kMaxTextBytes;
    if (fits && value.find('\n') == value.npos) text << "\n" << name << "=" << value;
  }
  return runtime::emit(queue, device) != 0 && runtime::emit(driver, text.view()) != 0;
}

void say_once(std::atomic<uint64_t>& said_in_epoch, std::string_view sentence) {
  if (!runtime::recording()) return;
  const uint64_t epoch = runtime::session_epoch();
  if (said_in_epoch == epoch || said_in_epoch.exchange(epoch) == epoch) return;
  if (runtime::emit(wire::GpuNote{}, sentence) == 0) said_in_epoch = 0;
}

void LabelPath::append(std::string_view text) {
  text_.cut_to(labels_size_);
  text_ << text;
  if (text.find(wire::kLabelSeparator) == text.npos) return;
  std::ranges::replace(text_.from(labels_size_), wire::kLabelSeparator, ' ');
}

void LabelPath::push(std::string_view label) {
  if (left_out_ > 0 || labels_size_ + label.size() >= kRoomForLabels) {
    ++left_out_;
    return;
  }
  append(label);
  text_ << std::string_view(&wire::kLabelSeparator, 1);
  labels_size_ = text_.size();
}

void LabelPath::pop() {
  if (left_out_ > 0) {
    --left_out_;
  } else if (labels_size_ > 0) {
    text_.cut_to(labels_size_ - 1);
    labels_size_ = text_.view().rfind(wire::kLabelSeparator) + 1;
  }
}

std::string_view LabelPath::text_for(std::string_view name) {
  append(name);
  return text_.view();
}

void LabelPath::emit(const wire::GpuWork& work, std::string_view name) {
  runtime::emit(work, text_for(name));
}

ApiZone::ApiZone(std::string_view function) {
  if (runtime::recording()) token_ = runtime::emit(wire::NamedZone{}, function);
}

ApiZone::~ApiZone() {
  if (token_ != 0) runtime::end_zone(token_);
}

}  // namespace framelens::gpu
