// Our query objects in one context, kept out of the game's way.
#pragma once

#include <array>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "ingame/gl/driver.h"

namespace framelens::gl {

// A query object keeps the target of its first use.
enum class QueryUse : uint8_t { kTimestamp, kSamples };

// With a query buffer bound, results would go into it instead of to us.
class QueryBufferAside {
 public:
  explicit QueryBufferAside(const Driver& gl) : gl_(gl) {
    if (gl.BindQueryBuffer != nullptr) buffer_ = gl.binding(GL_QUERY_BUFFER_BINDING);
    // One that another context has deleted could not be bound again.
    stuck_ = buffer_ != 0 && gl.IsBuffer(buffer_) == GL_FALSE;
    if (buffer_ != 0 && !stuck_) gl.BindQueryBuffer(GL_QUERY_BUFFER, 0);
  }
  QueryBufferAside(const QueryBufferAside&) = delete;
  QueryBufferAside& operator=(const QueryBufferAside&) = delete;
  ~QueryBufferAside() {
    if (buffer_ != 0 && !stuck_) gl_.BindQueryBuffer(GL_QUERY_BUFFER, buffer_);
  }

  bool stuck() const { return stuck_; }

 private:
  const Driver& gl_;
  GLuint buffer_ = 0;
  bool stuck_ = false;
};

// In a compatibility context the game may use a name that it never generated, and that we hold. It
// then gets a stand-in, under which every call of its own is made.
class QueryPool {
 public:
  explicit QueryPool(const Driver& gl) : gl_(gl) {}

  // 0 if the driver has none.
  GLuint take(QueryUse use);
  void give_back(QueryUse use, GLuint query) { free_[static_cast<size_t>(use)].push_back(query); }
  size_t in_use() const {
    return held_.size() - stand_ins_.size() - free_[0].size() - free_[1].size();
  }

  // The driver's name for a query of the game's. Where the game has none and we do, it is a name
  // that is not in use.
  GLuint to_driver(GLuint name) const;
  // The same, for a call that makes the query if there is none.
  GLuint to_driver_or_make(GLuint name);
  GLuint to_game(GLuint query) const;
  // The game deletes its query `name`. Returns what the driver is to delete.
  GLuint release(GLuint name);

  // A display list will use `name` some day, so it must never become ours.
  void reserve(GLuint name) { reserved_.insert(name); }

 private:
  void generate(std::vector<GLuint>& names, size_t count);

  const Driver& gl_;
  std::array<std::vector<GLuint>, 2> free_;
  std::unordered_set<GLuint> held_;  // Ours, and the stand-ins.
  std::unordered_set<GLuint> reserved_;
  std::unordered_map<GLuint, GLuint> stand_ins_;
};

}  // namespace framelens::gl
