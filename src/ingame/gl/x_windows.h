// Tells whether an X window exists, since XDestroyWindow is not intercepted.
#pragma once

#include <cstdint>

namespace framelens::gl {

// Finds XCB, as seen from the GLX function `neighbour`. Only the first call does anything.
void find_xcb(const void* neighbour);

// Asks the server, and raises no X error. False for GLX's own drawables, and without XCB.
bool is_x_window(void* display, uintptr_t window);

}  // namespace framelens::gl
