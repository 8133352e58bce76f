// What the tests of this module share.
#pragma once

#include <dlfcn.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "binary/elf_image.h"

namespace framelens::binary {

inline std::string fixture(const std::string& name) {
  return FRAMELENS_FIXTURES "/" + name + ".so";
}

inline std::shared_ptr<const ElfImage> must_open(const std::string& path) {
  auto image = ElfImage::open(path);
  if (!image) throw std::runtime_error(image.error().message);
  return *image;
}

// Loads the library for good.
template <typename Function>
Function* load_function(const std::string& path, const char* name) {
  void* library = dlopen(path.c_str(), RTLD_LAZY);
  void* address = library ? dlsym(library, name) : nullptr;
  if (!address) throw std::runtime_error(dlerror());
  return reinterpret_cast<Function*>(address);
}

}  // namespace framelens::binary
