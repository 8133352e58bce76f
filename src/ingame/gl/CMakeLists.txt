# The OpenGL preload library.
