/* Hides AVX-512, VNNI and AMX from one process, so that every library in it chooses its AVX2 kernels.
 *
 *     cc -O2 -shared -fPIC -o avx2_only.so benchmarks/avx2_only.c
 *     LD_PRELOAD=$PWD/avx2_only.so python -m benchmarks.pipeline ARTICLES --workers 0
 *
 * ONNX Runtime has no setting for this. So Linux is asked to trap the CPUID instruction, which needs
 * `cpuid_fault` in /proc/cpuinfo, and the trap's handler answers with those features cleared.
 */
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

static long allow_cpuid(int allowed) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed); }

static void answer(int number, siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const unsigned char *code = (const unsigned char *)registers[REG_RIP];
    if (info->si_code != SI_KERNEL || code[0] != 0x0f || code[1] != 0xa2) {
        signal(number, SIG_DFL); /* a real fault, which now happens again and ends the process */
        return;
    }
    unsigned leaf = registers[REG_RAX], subleaf = registers[REG_RCX], a, b, c, d;
    allow_cpuid(1);
    __cpuid_count(leaf, subleaf, a, b, c, d);
    allow_cpuid(0);
    if (leaf == 7 && subleaf == 0) {
        b &= ~0xdc230000; /* AVX-512 F, DQ, IFMA, PF, ER, CD, BW and VL */
        c &= ~0x00005842; /* AVX-512 VBMI, VBMI2, VNNI, BITALG and VPOPCNTDQ */
        d &= ~0x03c0010c; /* AVX-512 4VNNIW, 4FMAPS, VP2INTERSECT and FP16, and AMX */
    } else if (leaf == 7 && subleaf == 1) {
        a = d = 0; /* AVX-VNNI, BF16 and AVX10 */
    }
    registers[REG_RAX] = a, registers[REG_RBX] = b, registers[REG_RCX] = c, registers[REG_RDX] = d;
    registers[REG_RIP] += 2;
}

__attribute__((constructor)) static void start(void) {
    struct sigaction action = {.sa_sigaction = answer, .sa_flags = SA_SIGINFO};
    if (sigaction(SIGSEGV, &action, NULL) || allow_cpuid(0)) {
        perror("Cannot trap CPUID on this machine");
        exit(1);
    }
}
