// A library may have a global variable with the name of an OpenGL function, as hand-written loaders
// do. The dynamic linker binds it to the preload's export, which is code and cannot be assigned to.
#pragma once

namespace framelens::gl {

// Binds such references to the variable again, in the objects loaded since the last call. The
// exports lie from `begin` to `end`.
void repair_variables(const void* begin, const void* end);

}  // namespace framelens::gl
