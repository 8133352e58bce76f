// The names of the formats that games render to and upload.
#pragma once

#include <vulkan/vulkan_core.h>

#include <string_view>

#include "ingame/gpu/text.h"

namespace framelens::vulkan {

// Without the VK_FORMAT_ prefix. Empty for other formats.
constexpr std::string_view format_name(VkFormat format) {
#define FORMAT(name)     \
  case VK_FORMAT_##name: \
    return #name;
#define INTEGERS(bits) FORMAT(bits##_UINT) FORMAT(bits##_SINT)
#define FORMATS_8(bits) INTEGERS(bits) FORMAT(bits##_UNORM) FORMAT(bits##_SNORM) FORMAT(bits##_SRGB)
#define FORMATS_16(bits) FORMATS_32(bits) FORMAT(bits##_UNORM) FORMAT(bits##_SNORM)
#define FORMATS_32(bits) INTEGERS(bits) FORMAT(bits##_SFLOAT)
  // clang-format off
  switch (format) {
    FORMATS_8(R8) FORMATS_8(R8G8) FORMATS_8(R8G8B8) FORMATS_8(R8G8B8A8) FORMATS_8(B8G8R8A8)
    FORMATS_16(R16) FORMATS_16(R16G16) FORMATS_16(R16G16B16) FORMATS_16(R16G16B16A16)
    FORMATS_32(R32) FORMATS_32(R32G32) FORMATS_32(R32G32B32) FORMATS_32(R32G32B32A32)
    FORMAT(R4G4B4A4_UNORM_PACK16) FORMAT(B4G4R4A4_UNORM_PACK16) FORMAT(R5G6B5_UNORM_PACK16)
    FORMAT(B5G6R5_UNORM_PACK16) FORMAT(R5G5B5A1_UNORM_PACK16) FORMAT(A1R5G5B5_UNORM_PACK16)
    FORMAT(A8B8G8R8_UNORM_PACK32) FORMAT(A8B8G8R8_SRGB_PACK32) FORMAT(A2R10G10B10_UNORM_PACK32)
    FORMAT(A2B10G10R10_UNORM_PACK32) FORMAT(A2B10G10R10_UINT_PACK32)
    FORMAT(B10G11R11_UFLOAT_PACK32) FORMAT(E5B9G9R9_UFLOAT_PACK32)
    FORMAT(D16_UNORM) FORMAT(X8_D24_UNORM_PACK32) FORMAT(D32_SFLOAT) FORMAT(S8_UINT)
    FORMAT(D16_UNORM_S8_UINT) FORMAT(D24_UNORM_S8_UINT) FORMAT(D32_SFLOAT_S8_UINT)
    FORMAT(BC1_RGB_UNORM_BLOCK) FORMAT(BC1_RGB_SRGB_BLOCK) FORMAT(BC1_RGBA_UNORM_BLOCK)
    FORMAT(BC1_RGBA_SRGB_BLOCK) FORMAT(BC2_UNORM_BLOCK) FORMAT(BC2_SRGB_BLOCK)
    FORMAT(BC3_UNORM_BLOCK) FORMAT(BC3_SRGB_BLOCK) FORMAT(BC4_UNORM_BLOCK) FORMAT(BC4_SNORM_BLOCK)
    FORMAT(BC5_UNORM_BLOCK) FORMAT(BC5_SNORM_BLOCK) FORMAT(BC6H_UFLOAT_BLOCK)
    FORMAT(BC6H_SFLOAT_BLOCK) FORMAT(BC7_UNORM_BLOCK) FORMAT(BC7_SRGB_BLOCK)
    default: return {};
  }
  // clang-format on
#undef FORMATS_32
#undef FORMATS_16
#undef FORMATS_8
#undef INTEGERS
#undef FORMAT
}

inline void add_format(gpu::Name& name, VkFormat format) {
  if (const std::string_view known = format_name(format); !known.empty()) {
    name << known;
  } else {
    name << "format " << static_cast<uint32_t>(format);
  }
}

}  // namespace framelens::vulkan
