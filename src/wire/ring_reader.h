// The recorder's end of a ring. A game may scribble on its memory at any moment, so every value is
// read once and checked, and no content can make the reader leave the ring.
#pragma once

#include <cstring>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "wire/ring.h"

namespace framelens::wire {

// The struct and text of a long record, as views into the ring.
struct RawPayload {
  // Nothing if the record is too short to be a Payload.
  template <typename Payload>
  std::optional<Payload> as(std::string_view& text) const {
    constexpr size_t kFixedWords = std::is_empty_v<Payload> ? 0 : words_for(sizeof(Payload));
    if (words.size() < kFixedWords) return std::nullopt;
    Payload payload{};
    if constexpr (kFixedWords > 0) {
      std::memcpy(static_cast<void*>(&payload), words.data(), sizeof(Payload));
    }
    const auto* start = reinterpret_cast<const char*>(words.data() + kFixedWords);
    text = {start, strnlen(start, (words.size() - kFixedWords) * 8)};
    return payload;
  }

  std::span<const uint64_t> words;
};

class RingReader {
 public:
  RingReader(RingHeader* header, RingShape shape) : header_(header), shape_(shape) {}

  // Fixes how far read() will go, and returns the words up to there.
  uint64_t look() {
    const uint64_t head = header_->head.load(std::memory_order_acquire);
    // A scribbled head is passed over: the writer's next record stores the right one again.
    const bool sane = head - tail_ <= shape_.capacity_words();
    if (!sane && head != bad_head_) ++damage_;
    bad_head_ = sane ? 0 : head;
    head_ = sane ? head : tail_;
    return head_ - tail_;
  }

  // Hands every record up to the last look() to `sink`, in order, and frees their room:
  //   size_t zones(span<const uint64_t>)    takes the leading zone words and returns their number
  //   void record(word, Kind, RawPayload)   takes a long record
  template <typename Sink>
  void read(Sink& sink) {
    while (tail_ < head_) {
      const uint64_t offset = tail_ % shape_.block_words;
      const uint64_t count = std::min(head_ - tail_, shape_.block_words - offset);
      const size_t slot = tail_ / shape_.block_words % shape_.blocks;
      const size_t block = header_->order[slot].load(std::memory_order_relaxed);
      if (block >= shape_.blocks ||
          !read_words({ring_words(header_) + block * shape_.block_words + offset, count}, sink)) {
        ++damage_;
      }
      tail_ += count;
      header_->tail.store(tail_, std::memory_order_release);
    }
  }

  // How often, since the last call, the ring held something that no writer produces.
  uint64_t take_damage() { return std::exchange(damage_, 0); }

 private:
  template <typename Sink>
  static bool read_words(std::span<const uint64_t> words, Sink& sink) {
    for (;;) {
      words = words.subspan(sink.zones(words));
      if (words.empty()) return true;
      const uint64_t word = *static_cast<const volatile uint64_t*>(words.data());
      const uint32_t code = code_of(word);
      if (code < kFirstLongCode || payload_words_of(code) >= words.size()) return false;
      if (kind_of(code) == Kind::kPadding) return true;
      sink.record(word, kind_of(code), RawPayload{words.subspan(1, payload_words_of(code))});
      words = words.subspan(1 + payload_words_of(code));
    }
  }

  RingHeader* header_;
  RingShape shape_;
  uint64_t head_ = 0;
  uint64_t tail_ = 0;
  uint64_t bad_head_ = 0;
  uint64_t damage_ = 0;
};

}  // namespace framelens::wire
