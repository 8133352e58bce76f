#include "ingame/gpu/driver_key.h"

#include <gtest/gtest.h>

namespace framelens::gpu {
namespace {

TEST(DriverKey, IsTheSameForEveryKindOfGlContext) {
  for (const char* version : {"4.5 (Core Profile) Mesa 22.3.6", "OpenGL ES 3.2 Mesa 22.3.6",
                              "4.5 (Compatibility Profile) Mesa 22.3.6", "3.1 Mesa 22.3.6"}) {
    EXPECT_EQ(gl_driver_key("card", version).view(), "OpenGL card Mesa 22.3.6");
  }
  EXPECT_EQ(gl_driver_key("card", "4.6.0 NVIDIA 550.54").view(),
            gl_driver_key("card", "OpenGL ES 3.2 NVIDIA 550.54").view());
  EXPECT_EQ(gl_driver_key("card", "unheard of").view(), "OpenGL card unheard of");
}

}  // namespace
}  // namespace framelens::gpu
