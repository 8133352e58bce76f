// Stores a picture in a window's own format, so that the game has only to copy it.
#pragma once

#include <cstdint>
#include <span>

#include "overlay/canvas.h"
#include "wire/overlay.h"

namespace framelens::overlay {

bool is_known(wire::PixelFormat format);

// Stores the top left of `image`, at the size and in the format of `picture`.
void store_pixels(const Image& image, const wire::OverlayPicture& picture, std::span<uint8_t> out);

}  // namespace framelens::overlay
