# Tests of the OpenGL preload library.
