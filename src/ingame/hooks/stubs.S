// The way into and out of a hooked function. Every register but the flags is kept, since a compiler
// that sees both caller and callee may keep values in any of them.
//
// There is no shadow stack to go wrong. A timed function is called anew from a stub that stands for
// its real return address, and so returns there. Calls and returns still pair up, which keeps the
// CPU's prediction of returns right.

#define STUB_PAGES 1024
#define STUBS_IN_PAGE 256

.macro save registers:vararg
  .irp register, \registers
    push %\register
    .cfi_adjust_cfa_offset 8
  .endr
.endm

.macro restore registers:vararg
  .irp register, \registers
    pop %\register
    .cfi_adjust_cfa_offset -8
  .endr
.endm

.macro function name
  .globl \name
  .type \name, @function
  .p2align 4
\name:
  .cfi_startproc
.endm

.macro end name
  .cfi_endproc
  .size \name, . - \name
.endm

// What the recorder also puts at the start of each trampoline.
.macro thunk code, body
  save rax, rcx
  lea \body(%rip), %rax
  mov $\code, %ecx
  jmp framelens_hook_enter
  .cfi_adjust_cfa_offset -16
.endm

  .text

// rax is where the function goes on and ecx its code. Their own values are on the stack.
  .hidden framelens_hook_enter
function framelens_hook_enter
  .cfi_def_cfa_offset 24
  save rax, rax, rdx, rsi, rdi, r8, r9, r10, r11
  mov %ecx, %edi
  lea 88(%rsp), %rsi
  mov %rax, %rdx
  call framelens_hook_on_enter
  mov %rax, 56(%rsp)
  restore r11, r10, r9, r8, rdi, rsi, rdx
  add $16, %rsp
  .cfi_adjust_cfa_offset -16
  restore rcx, rax
  // Signals leave the 128 bytes below rsp alone.
  jmp *-32(%rsp)
end framelens_hook_enter

// Fills the slot above its own return address with the real one.
  .hidden framelens_hook_exit
function framelens_hook_exit
  save rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
  lea 80(%rsp), %rdi
  mov 72(%rsp), %rsi
  call framelens_hook_on_exit
  restore r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
  ret
end framelens_hook_exit

// Takes the place of the empty function that the dynamic loader calls for debuggers.
  .hidden framelens_hook_loader
function framelens_hook_loader
  save rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
  call framelens_hook_on_loader_change
  restore r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
  ret
end framelens_hook_loader

// Timed like a function of the game, which tells the recorder when a fiber leaves and comes back.
function swapcontext
  thunk 1, framelens_hook_swap_context
end swapcontext

// Empty functions with all the jumps of a patched one, to measure a hook by.
.macro empty_function name, code
  .hidden \name
function \name
  jmp 1f
3:
  ret
  .p2align 6
1:
  thunk \code, 2f
2:
  jmp 3b
end \name
.endm
empty_function framelens_hook_empty_timed, 0
empty_function framelens_hook_empty_counted, 0x80000000

// One call frame description covers all stubs, so exceptions and debuggers get through them. The
// operations are those of DWARF 5 sections 2.5 and 6.4.2.
  .p2align 12
  .hidden framelens_hook_stubs
function framelens_hook_stubs
  .cfi_personality 0x9b, framelens_hook_personality
  // A stub has no frame, so its CFA is that of its callee. libgcc tells two such frames apart only
  // if one is a signal's, and then wants an address within the call instead of the one after it.
  // Any other CFA would reach the caller's personality routine, and LuaJIT's relies on it.
  .cfi_signal_frame
  // CFA = rsp, and 8 more while the slot is on the stack: (rip - 4) % 16 > 4.
  .cfi_escape 0x0f, 11, 0x77, 0, 0x80, 0x7c, 0x3f, 0x1a, 0x34, 0x2b, 0x33, 0x24, 0x22
  // With page = rip & -4096, rip = *(page + *page + (rip & 0xff0) / 2) - 1.
  .cfi_escape 0x16, 16, 21, 0x80, 0, 0x0b, 0x00, 0xf0, 0x1a, 0x12, 0x06, 0x22
  .cfi_escape 0x80, 0, 0x0a, 0xf0, 0x0f, 0x1a, 0x31, 0x25, 0x22, 0x06, 0x31, 0x1c
  .set page, 0
  .rept STUB_PAGES
    .quad framelens_hook_table + page * STUBS_IN_PAGE * 8 - .
    .quad 0
    .rept STUBS_IN_PAGE - 1
      // add $8, %rsp; call *-32(%rsp); push %rax; call framelens_hook_exit; ret; int3
      // As data, which assembles many times faster.
      .quad 0xe02454ff08c48348
      .short 0xe850
      .long .Lexit - . - 4
      .short 0xccc3
    .endr
    .set page, page + 1
  .endr
end framelens_hook_stubs
  .set .Lexit, framelens_hook_exit

  .section .note.GNU-stack, "", @progbits
