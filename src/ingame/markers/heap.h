// Memory from malloc. The C++ runtime's `new` would bring its exceptions into the SDK.
#pragma once

#include <cstdlib>
#include <memory>
#include <span>
#include <type_traits>

namespace framelens::markers {

// `new` of a class derived from this gives null when there is no memory.
struct OnHeap {
  static void* operator new(size_t size) noexcept { return std::malloc(size); }
  static void operator delete(void* memory) { std::free(memory); }
};

// Value-initialised items. It is empty if there was no memory.
template <typename Item>
class HeapArray {
 public:
  static_assert(std::is_trivially_destructible_v<Item>);

  explicit HeapArray(size_t size)
      // NOLINTNEXTLINE(bugprone-sizeof-expression): an item may be a pointer.
      : items_(static_cast<Item*>(std::malloc(size * sizeof(Item)))), size_(items_ ? size : 0) {
    std::uninitialized_value_construct_n(items_, size_);
  }
  HeapArray(const HeapArray&) = delete;
  HeapArray& operator=(const HeapArray&) = delete;
  ~HeapArray() { std::free(items_); }

  bool empty() const { return size_ == 0; }
  size_t size() const { return size_; }
  Item* data() const { return items_; }
  Item& operator[](size_t index) const { return items_[index]; }

 private:
  Item* items_;
  size_t size_;
};

}  // namespace framelens::markers
