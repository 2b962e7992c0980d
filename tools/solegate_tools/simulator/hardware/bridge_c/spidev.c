/* Preload this, and /dev/spidev0.0 has a bridge behind it: the `struct board` in the file $FAKE_SPIDEV. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/spi/spidev.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "board.h"

enum { BUFSIZ_OF_SPIDEV = 4096, FASTEST_HZ = 10000000 };

size_t board_take(struct board *board, uint8_t *out, size_t wanted);

static int device = -1;
static struct board *board;
static uint8_t mode, bits = 8;
static uint32_t speed_hz = 125000000;

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t permissions = va_arg(rest, mode_t);
    va_end(rest);
    if (strcmp(path, "/dev/spidev0.0")) return openat(AT_FDCWD, path, flags, permissions);
    device = openat(AT_FDCWD, getenv("FAKE_SPIDEV"), flags);
    board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, device, 0);
    return device;
}

int close(int fd) {
    if (fd == device && fd >= 0) {
        munmap(board, sizeof *board); /* or the mapping would keep the file's lock */
        device = -1;
    }
    return syscall(SYS_close, fd);
}

int ioctl(int fd, unsigned long request, ...) {
    va_list rest;
    va_start(rest, request);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    if (fd != device) return syscall(SYS_ioctl, fd, request, argument);
    switch (request) {
    case SPI_IOC_RD_MODE: return *(uint8_t *)argument = mode, 0;
    case SPI_IOC_WR_MODE: return mode = *(uint8_t *)argument, 0;
    case SPI_IOC_RD_BITS_PER_WORD: return *(uint8_t *)argument = bits, 0;
    case SPI_IOC_WR_BITS_PER_WORD: return bits = *(uint8_t *)argument, 0;
    case SPI_IOC_RD_MAX_SPEED_HZ: return *(uint32_t *)argument = speed_hz, 0;
    case SPI_IOC_WR_MAX_SPEED_HZ: return speed_hz = *(uint32_t *)argument, 0;
    default: return errno = ENOTTY, -1;
    }
}

ssize_t read(int fd, void *out, size_t count) {
    if (fd != device) return syscall(SYS_read, fd, out, count);
    if (count > BUFSIZ_OF_SPIDEV) return errno = EMSGSIZE, -1;
    memset(out, 0, count);
    if (mode == SPI_MODE_3 && bits == 8 && speed_hz <= FASTEST_HZ) board_take(board, out, count);
    return count;
}
