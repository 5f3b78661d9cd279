#pragma once

namespace motes::field {

// Births are rare, but need many registers. The step reaches the memory bandwidth only with a full
// multiprocessor, so the compiler is told to leave room for one, where that holds 2,048 threads.
#if defined(__CUDA_ARCH__) && \
    (__CUDA_ARCH__ <= 700 || __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000)
template <class T>
constexpr int resident_blocks = sizeof(T) == sizeof(float) ? 2 : 1;
#else
template <class T>
constexpr int resident_blocks = 1;
#endif
inline constexpr int largest_block = 1024;

}  // namespace motes::field
