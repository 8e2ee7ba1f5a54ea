#include "processor.hpp"

#ifdef __x86_64__
#include <ucontext.h>

#include <bit>
#include <csignal>
#include <cstdint>

#include "bare.hpp"

namespace softsim::bench {
namespace {

constexpr int rounds = 20000;

Counts& counted() {
  static Counts counts;
  return counts;
}

/// Of a VEX or EVEX prefix, or 0.
int prefix_bytes(std::uint8_t first) {
  if (first == 0xC5) return 2;
  if (first == 0xC4) return 3;
  return first == 0x62 ? 4 : 0;
}

bool is_vector_operation(const std::uint8_t* code) {
  const int prefix = prefix_bytes(code[0]);
  if (prefix == 0) return false;
  const unsigned map = prefix == 2 ? 1 : code[1] & 7U;
  const std::uint8_t opcode = code[prefix];
  const bool is_move = opcode == 0x6F || opcode == 0x7F || opcode / 2 == 0x10 / 2 || opcode / 2 == 0x28 / 2;
  const bool is_scalar = map == 2 && opcode >= 0xF2;  // Shifts and bit fields borrow the prefix.
  return !(map == 1 && is_move) && !is_scalar;
}

void on_step(int /*signal*/, siginfo_t* /*info*/, void* context) {
  const auto* const next =
      std::bit_cast<const std::uint8_t*>(static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP]);
  counted().instructions += 1;
  counted().vector_operations += is_vector_operation(next) ? 1 : 0;
}

/// While the trap flag is set, each instruction raises SIGTRAP.
[[gnu::noinline]] void flip_trap_flag() { asm volatile("pushfq; xorq $0x100, (%%rsp); popfq" ::: "cc", "memory"); }

}  // namespace

Counts count_instructions(const std::function<void()>& work) {
  struct sigaction action{};
  action.sa_sigaction = on_step;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &action, nullptr);
  counted() = {};
  flip_trap_flag();
  work();
  flip_trap_flag();
  return counted();
}

double clock_hz() {
  return 3.0 * 64 * rounds / seconds_of([] {
           for (int round = 0; round < rounds; ++round)
             asm volatile(".rept 64; imul %%rax, %%rax; .endr" ::: "rax", "cc");
         });
}

double vector_operations_a_second(bool is_512) {
  return 64.0 * rounds / seconds_of([&] {
           for (int round = 0; round < rounds; ++round) {
             if (is_512) {  // NOLINT(bugprone-branch-clone): the registers differ.
               asm volatile(".rept 64; vpaddw %%zmm1, %%zmm2, %%zmm0; .endr" ::: "xmm0");
             } else {
               asm volatile(".rept 64; vpaddw %%ymm1, %%ymm2, %%ymm0; .endr" ::: "xmm0");
             }
           }
           asm volatile("vzeroupper");
         });
}

}  // namespace softsim::bench
#else
namespace softsim::bench {

Counts count_instructions(const std::function<void()>& /*work*/) { return {}; }
double clock_hz() { return 0; }
double vector_operations_a_second(bool /*is_512*/) { return 0; }

}  // namespace softsim::bench
#endif
