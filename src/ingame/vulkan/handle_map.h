// Maps from Vulkan handles to the layer's state. Any thread may use them.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <unordered_map>
#include <utility>

namespace framelens::vulkan {

// Split into shards, so that threads that record command buffers side by side rarely meet.
template <typename Handle, typename Value>
class HandleMap {
 public:
  // Replaces any value that `handle` has.
  Value& insert(Handle handle, Value value) {
    Shard& shard = shard_of(handle);
    const std::lock_guard lock(shard.mutex);
    shard.values.erase(handle);
    return shard.values.emplace(handle, std::move(value)).first->second;
  }

  // Call it before the driver destroys the object: another thread may get the same handle at once.
  void erase(Handle handle) {
    Shard& shard = shard_of(handle);
    const std::lock_guard lock(shard.mutex);
    shard.values.erase(handle);
  }

  // For objects that Vulkan makes the game synchronise. The value stays put until it is erased.
  Value* find(Handle handle) {
    Value* found = nullptr;
    visit(handle, [&](Value& value) { found = &value; });
    return found;
  }

  // Calls `use` with the value, if there is one, under a lock. Returns whether there is.
  template <typename Use>
  bool visit(Handle handle, const Use& use) {
    Shard& shard = shard_of(handle);
    const std::lock_guard lock(shard.mutex);
    const auto it = shard.values.find(handle);
    if (it != shard.values.end()) use(it->second);
    return it != shard.values.end();
  }

 private:
  static constexpr int kShardBits = 5;

  struct alignas(64) Shard {
    std::mutex mutex;
    std::unordered_map<Handle, Value> values;
  };

  Shard& shard_of(Handle handle) {
    return shards_[reinterpret_cast<uint64_t>(handle) * 0x9E3779B97F4A7C15 >> (64 - kShardBits)];
  }

  std::array<Shard, 1 << kShardBits> shards_;
};

// Finds an instance or a device, without a lock, from its own handle or that of any dispatchable
// child: all start with the same pointer to the loader's dispatch table. It has no destructor,
// since a game's threads may call Vulkan while the process exits.
template <typename Value>
class DispatchMap {
 public:
  // Does not take ownership.
  void insert(const void* handle, Value* value) {
    // The key may have been that of a device whose instance was destroyed from under it.
    if (const Value* stale = find(handle)) erase(stale);
    for (Node* node = head_.load(); node != nullptr; node = node->next) {
      Value* vacant = nullptr;
      if (node->value.compare_exchange_strong(vacant, value)) {
        node->key = key_of(handle);
        return;
      }
    }
    auto* node = new Node{key_of(handle), value, head_.load()};
    while (!head_.compare_exchange_weak(node->next, node)) {
    }
  }

  void erase(const Value* value) {
    for (Node* node = head_.load(); node != nullptr; node = node->next) {
      if (node->value != value) continue;
      node->key = nullptr;
      node->value = nullptr;
    }
  }

  Value* find(const void* handle) const {
    const void* key = key_of(handle);
    for (const Node* node = head_.load(); node != nullptr; node = node->next) {
      if (node->key == key) return node->value;
    }
    return nullptr;
  }

 private:
  struct Node {
    std::atomic<const void*> key;
    std::atomic<Value*> value;
    Node* next;
  };

  static const void* key_of(const void* handle) { return *static_cast<const void* const*>(handle); }

  std::atomic<Node*> head_ = nullptr;
};

}  // namespace framelens::vulkan
