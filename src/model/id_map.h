// From a file's ids, which may have gaps or be absurd, to indexes into the model's vectors.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace framelens::model {

// An id that was never set gives index 0, where each vector keeps a stand-in.
class IdMap {
 public:
  void set(uint32_t id, size_t index) {
    if (id >= kDenseIds) {
      sparse_[id] = static_cast<uint32_t>(index);
      return;
    }
    if (id >= dense_.size()) dense_.resize(id + 1);
    dense_[id] = static_cast<uint32_t>(index);
  }

  uint32_t operator[](uint32_t id) const {
    if (id < dense_.size()) return dense_[id];
    const auto found = sparse_.find(id);
    return found != sparse_.end() ? found->second : 0;
  }

  template <typename T>
  void append(uint32_t id, std::vector<T>& items, T item) {
    set(id, items.size());
    items.push_back(std::move(item));
  }

 private:
  static constexpr uint32_t kDenseIds = 1 << 22;

  std::vector<uint32_t> dense_;
  std::unordered_map<uint32_t, uint32_t> sparse_;
};

}  // namespace framelens::model
