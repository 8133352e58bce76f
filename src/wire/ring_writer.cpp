#include "wire/ring_writer.h"

namespace framelens::wire {

// Free blocks that must remain, besides the one being written, for a record to be admitted. The
// reserve holds an end for every open zone, for every zone that the current block could still
// begin, and for the thread.
uint64_t RingWriter::blocks_to_keep(Priority priority) const {
  if (priority == Priority::kClosing) return 0;
  const uint64_t for_ends = depth_ / shape_.block_words + 2;
  if (priority == Priority::kStructure) return for_ends;
  return for_ends + std::max<uint64_t>(1, shape_.blocks / 32);
}

void RingWriter::reclaim_blocks() {
  const uint64_t tail = std::min(header_->tail.load(std::memory_order_acquire), position_);
  for (; blocks_reclaimed_ < tail / shape_.block_words; ++blocks_reclaimed_) {
    free_[free_count_++] = order_[blocks_reclaimed_ % shape_.blocks];
  }
}

void RingWriter::start_block() {
  if (cursor_ != block_end_) {
    *cursor_ = first_word(0, long_code(Kind::kPadding, 0));
    advance(block_end_ - cursor_);
  }
  const auto block =
      static_cast<uint16_t>(free_count_ > 0 ? free_[--free_count_] : blocks_touched_++);
  const size_t slot = blocks_started_++ % shape_.blocks;
  order_[slot] = block;
  header_->order[slot].store(block, std::memory_order_relaxed);
  cursor_ = ring_words(header_) + size_t{block} * shape_.block_words;
  block_end_ = cursor_ + shape_.block_words;
}

bool RingWriter::make_room(size_t words, Priority priority) {
  const bool fits = static_cast<size_t>(block_end_ - cursor_) >= words;
  if (fits && bulk_limit_ != nullptr) return true;

  reclaim_blocks();
  const uint64_t unused = shape_.blocks - (blocks_started_ - blocks_reclaimed_);
  const uint64_t needed = fits ? 0 : 1;
  if (unused < needed + blocks_to_keep(priority)) return false;
  if (!fits) start_block();
  bulk_limit_ = unused >= needed + blocks_to_keep(Priority::kBulk) ? block_end_ : nullptr;
  return true;
}

}  // namespace framelens::wire
