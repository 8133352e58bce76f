// The SPIR-V of shaders/, which the build compiles.
#pragma once

#include <cstdint>

namespace example::shaders {

inline constexpr uint32_t kMoveSparks[] = {
#include "sparks.comp.inc"
};
inline constexpr uint32_t kShadowVertex[] = {
#include "shadow.vert.inc"
};
inline constexpr uint32_t kBoxVertex[] = {
#include "box.vert.inc"
};
inline constexpr uint32_t kBoxFragment[] = {
#include "box.frag.inc"
};
inline constexpr uint32_t kSparkVertex[] = {
#include "spark.vert.inc"
};
inline constexpr uint32_t kSparkFragment[] = {
#include "spark.frag.inc"
};
inline constexpr uint32_t kPostVertex[] = {
#include "post.vert.inc"
};
inline constexpr uint32_t kPostFragment[] = {
#include "post.frag.inc"
};

}  // namespace example::shaders
