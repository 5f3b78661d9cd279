#pragma once

// MOTES_HD marks code that both processors run. It is always inlined, so that it is compiled for its
// caller's instruction set: that is how one law serves scalars, every SIMD target and CUDA.
#if defined(__CUDACC__)
#define MOTES_HD __host__ __device__ __forceinline__
#elif defined(_MSC_VER)
#define MOTES_HD __forceinline
#else
#define MOTES_HD inline __attribute__((always_inline))
#endif

// Unrolls the host's loop that follows.
#if defined(__GNUC__) && !defined(__CUDACC__)
#define MOTES_PRAGMA(text) _Pragma(#text)
#define MOTES_UNROLL(times) MOTES_PRAGMA(GCC unroll times)
#else
#define MOTES_UNROLL(times)
#endif

// Inlines all that a hot function calls, which a compiler stops doing in a large file.
#if defined(__GNUC__)
#define MOTES_FLATTEN __attribute__((flatten))
#else
#define MOTES_FLATTEN
#endif
