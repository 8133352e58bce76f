// Functions with every kind of first instruction. The program prints what each of them gives.
#include <stdio.h>

__asm__(
    ".macro function name\n .type \\name, @function\n\\name:\n .endm\n"
    ".macro end name\n .size \\name, . - \\name\n .endm\n"
    ".macro aligned name\n .p2align 4\n function \\name\n .endm\n"
    ".data\n number: .long 40\n pointer: .quad doubled\n"
    ".section .rodata\n table: .long 1f - table, 2f - table\n"
    ".text\n"
    "aligned by_table; xor %eax, %eax; 1: inc %eax; dec %edi; setz %cl; movzbl %cl, %ecx\n"
    "  lea table(%rip), %rdx; movslq (%rdx,%rcx,4), %rcx; add %rdx, %rcx; jmp *%rcx; 2: ret\n"
    "end by_table\n"
    "aligned doubled; lea (%rdi,%rdi), %eax; ret; end doubled\n"
    "aligned reads_data; mov number(%rip), %eax; add %edi, %eax; ret; end reads_data\n"
    // The distance is not the instruction's last field.
    "aligned writes_data; addl $3, number(%rip); mov number(%rip), %eax; ret; end writes_data\n"
    "aligned calls_at_once; push %rax; call doubled; pop %rcx; inc %eax; ret; end calls_at_once\n"
    "aligned calls_by_data; push %rax; call *pointer(%rip); pop %rcx; ret; end calls_by_data\n"
    "aligned calls_too_soon; push %rax; call *%rsi; pop %rcx; inc %eax; ret; end calls_too_soon\n"
    "aligned jumps_at_once; jmp doubled; end jumps_at_once\n"
    "aligned branches; test %edi, %edi; jnz 1f; mov $7, %eax; ret; 1: mov $9, %eax; ret\n"
    "end branches\n"
    "aligned loops_to_start; 1: add $2, %edi; cmp $100, %edi; jl 1b; mov %edi, %eax; ret\n"
    "end loops_to_start\n"
    "aligned loops_nearby; push %rbx; mov %edi, %ebx; 1: mov %ebx, %edi; call doubled; dec %ebx\n"
    "  jnz 1b; pop %rbx; ret; end loops_nearby\n"
    "aligned loops_with_call; 1: push %rdi; call doubled; pop %rdi; dec %edi; jnz 1b; ret\n"
    "end loops_with_call\n"
    "aligned counts_down; jrcxz 1f; nop; 1: mov %edi, %eax; ret; end counts_down\n"
    "aligned entered_late; nop; late: lea 5(%rdi), %eax; ret; end entered_late\n"
    "aligned enters_late; add $1000, %edi; jmp late; end enters_late\n"
    // With no padding within a short jump.
    "aligned long_before; .rept 100; inc %edi; .endr; mov %edi, %eax; ret; end long_before\n"
    "function packed; mov %edi, %eax; ret; end packed\n"
    "function one_byte; ret; end one_byte\n"
    "function long_after; .rept 100; dec %edi; .endr; mov %edi, %eax; ret; end long_after\n"
    // Gives 0 if no register changed on the way into or out of a function.
    "aligned untouched; nopl 0(%rax,%rax); nopl 0(%rax,%rax); ret; end untouched\n"
    "aligned keeps_registers; push %rax\n"
    "  .set n, 1; .irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11; mov $n, %\\r; .set n, n * 3\n"
    "  .endr; call untouched\n"
    "  .set n, 1; .irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11; sub $n, %\\r; or %\\r, %rax\n"
    "  .set n, n * 3; .endr; pop %rcx; ret\n"
    "end keeps_registers\n"
    // More places than there are stubs.
    "aligned calls_from_everywhere; push %rax; .rept 270000; call untouched; .endr; pop %rax; ret\n"
    "end calls_from_everywhere\n");

// clang-format off
#define FUNCTIONS(X) \
  X(by_table) X(doubled) X(reads_data) X(writes_data) X(calls_at_once) X(calls_by_data) \
  X(calls_too_soon) X(jumps_at_once) X(branches) X(loops_to_start) X(loops_nearby) \
  X(loops_with_call) X(counts_down) X(entered_late) X(enters_late) X(long_before) X(packed) \
  X(long_after) X(keeps_registers)
// clang-format on
#define DECLARE(name) int name(int, int (*)());
#define PRINT(name) printf(#name " %d\n", name(i, doubled));
FUNCTIONS(DECLARE)
void one_byte(void);
void calls_from_everywhere(void);

int main(int count, char** arguments) {
  (void)arguments;
  for (int i = 1; i <= 3; ++i) {
    FUNCTIONS(PRINT)
    one_byte();
  }
  if (count > 1) calls_from_everywhere();
  return 0;
}
