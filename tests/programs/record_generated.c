/* Run by LLVM's lli, which announces the code that it generates through the GDB JIT interface. */
#include <stdlib.h>

static inline __attribute__((always_inline)) int inlined_launch(void)
{
	return system("exec /bin/true") + 1; // NOLINT(cert-env33-c)
}

__attribute__((noinline)) static int generated_caller(void)
{
	return inlined_launch() * 3;
}

int main(void)
{
	return generated_caller() - 3;
}
