// The whole of the library that 32-bit programs preload.
typedef int Nothing;
