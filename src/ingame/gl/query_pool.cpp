#include "ingame/gl/query_pool.h"

namespace framelens::gl {
namespace {

// A threaded driver makes the game wait for each glGenQueries, so names are fetched in bulk.
constexpr size_t kNamesAtOnce = 64;
constexpr GLuint kUnusedName = 0x7FFF'FFFF;

}  // namespace

void QueryPool::generate(std::vector<GLuint>& names, size_t count) {
  for (bool answered = true; names.empty() && answered;) {
    names.resize(count);
    gl_.GenQueries(static_cast<GLsizei>(count), names.data());
    answered = names[0] != 0;
    std::erase_if(names, [&](GLuint name) { return name == 0 || reserved_.contains(name); });
  }
  held_.insert(names.begin(), names.end());
}

GLuint QueryPool::take(QueryUse use) {
  std::vector<GLuint>& names = free_[static_cast<size_t>(use)];
  if (names.empty()) generate(names, kNamesAtOnce);
  if (names.empty()) return 0;
  const GLuint query = names.back();
  names.pop_back();
  return query;
}

GLuint QueryPool::to_driver(GLuint name) const {
  if (const auto found = stand_ins_.find(name); found != stand_ins_.end()) return found->second;
  return held_.contains(name) ? kUnusedName : name;
}

GLuint QueryPool::to_driver_or_make(GLuint name) {
  const GLuint known = to_driver(name);
  if (known == name || known != kUnusedName || !gl_.takes_any_query_name) return known;
  std::vector<GLuint> made;
  generate(made, 1);
  return made.empty() ? 0 : stand_ins_[name] = made[0];
}

GLuint QueryPool::to_game(GLuint query) const {
  for (const auto& [name, stand_in] : stand_ins_) {
    if (stand_in == query) return name;
  }
  return query;
}

GLuint QueryPool::release(GLuint name) {
  const GLuint query = to_driver(name);
  if (stand_ins_.erase(name) != 0) held_.erase(query);
  return query;
}

}  // namespace framelens::gl
