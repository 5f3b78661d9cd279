// What the student's translation unit, which has sanitizers, shares with the harness, which has none.
#pragma once

namespace motes_harness {

// Defined after the student's code. Each argument points to a scalar or to an array.
void call_kernel(void* const* arguments);
extern const long long block_threads;
extern const long long thread_bodies;

int declare_shared(const volatile void* address, unsigned long bytes);

// An instance for each __shared__ variable declares it before main.
template <auto* variable>
inline const int shared = declare_shared(variable, sizeof *variable);

// Called at each `return;`.
void note_return();

// Returns how many threads passed a true predicate.
int block_barrier(int line, bool predicate = false);

enum class WarpOperation { sync, shuffle, ballot, match, active_mask };
unsigned long long warp_operation(WarpOperation operation, unsigned mask, unsigned long long value, int source,
                                  int line);

void fence();
void before_atomic(void* address);
void after_atomic(void* address);

// A store that ThreadSanitizer does not see.
void store_unseen(void* address, unsigned long long value, unsigned long bytes);

}  // namespace motes_harness
