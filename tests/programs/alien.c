/* Built as a 32-bit and as a static program. It needs no libc, sleeps half a second, and exits with
 * status 9. */
void start(void) {
  static const long kNap[2] = {0, 500000000};
  long result = 0;
#ifdef __i386__
  __asm__ volatile("int $0x80" : "=a"(result) : "a"(162), "b"(kNap), "c"(0) : "memory");
  __asm__ volatile("int $0x80" : : "a"(1), "b"(9 - result));
#else
  __asm__ volatile("syscall" : "=a"(result) : "a"(35), "D"(kNap), "S"(0) : "rcx", "r11", "memory");
  __asm__ volatile("syscall" : : "a"(60), "D"(9 - result));
#endif
}
