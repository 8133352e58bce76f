// A 32-bit program that needs the dynamic loader and nothing else. It exits with status 32.
void start(void) { __asm__ volatile("int $0x80" : : "a"(1), "b"(32)); }
