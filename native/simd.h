/* One source for each job: the compiler vectorises it once for each instruction set. */
#pragma once

#if defined(__x86_64__)
/* The loader picks the AVX2 clone where the processor has it. */
#define VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
/* NEON is part of every aarch64 processor. */
#define VECTORISED
#endif

/* A helper must be inlined to be compiled with its caller's instruction set. */
#define INLINE static inline __attribute__((always_inline))
