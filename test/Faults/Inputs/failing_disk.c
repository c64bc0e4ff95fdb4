/* Preloaded, this makes the disk fail, for all files under the folder $DISK.
 *
 *   DISK_ROOM=N           Writes fail with ENOSPC once N bytes have been written,
 *   DISK_SIGNAL=N         or the process then gets this signal instead, once.
 *   DISK_RENAME_SIGNAL=N  The process gets this signal after each rename.
 *   DISK_READ_ONLY=1      Nothing can be opened for writing, not even by root.
 *   DISK_NAMES_ALL=1      There are no nameless files, as on NFS. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static long setting(const char *name, long otherwise) {
  const char *text = getenv(name);
  return text ? atol(text) : otherwise;
}

static int isOnDisk(const char *path) {
  return strncmp(path, getenv("DISK"), strlen(getenv("DISK"))) == 0;
}

static int isOpenOnDisk(int descriptor) {
  char link[64], path[PATH_MAX] = "";
  snprintf(link, sizeof(link), "/proc/self/fd/%d", descriptor);
  return readlink(link, path, sizeof(path) - 1) > 0 && isOnDisk(path);
}

static int fail(int error) {
  errno = error;
  return -1;
}

/* Any thread may take the signal, so this gives it time to. */
static void signalProcess(long number) {
  kill(getpid(), (int)number);
  usleep(50000);
}

ssize_t write(int descriptor, const void *bytes, size_t count) {
  static size_t written;
  static int hasSignalled;
  if (!isOpenOnDisk(descriptor) || hasSignalled)
    return REAL(write)(descriptor, bytes, count);
  size_t room = setting("DISK_ROOM", LONG_MAX) - written;
  if (room == 0 && !getenv("DISK_SIGNAL"))
    return fail(ENOSPC);
  if (room == 0) {
    hasSignalled = 1;
    signalProcess(setting("DISK_SIGNAL", 0));
  } else if (count > room) {
    count = room;
  }
  written += count;
  return REAL(write)(descriptor, bytes, count);
}

int rename(const char *from, const char *to) {
  int result = REAL(rename)(from, to);
  if (isOnDisk(to) && getenv("DISK_RENAME_SIGNAL"))
    signalProcess(setting("DISK_RENAME_SIGNAL", 0));
  return result;
}

static int openFile(int folder, const char *path, int flags, va_list rest) {
  int isNameless = (flags & O_TMPFILE) == O_TMPFILE;
  int mode = isNameless || (flags & O_CREAT) ? va_arg(rest, int) : 0;
  if (isOnDisk(path) || isOpenOnDisk(folder)) {
    if ((flags & O_ACCMODE) != O_RDONLY && getenv("DISK_READ_ONLY"))
      return fail(EROFS);
    if (isNameless && getenv("DISK_NAMES_ALL"))
      return fail(EOPNOTSUPP);
  }
  return REAL(openat)(folder, path, flags, mode);
}

int openat(int folder, const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  int result = openFile(folder, path, flags, rest);
  va_end(rest);
  return result;
}

int open(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  int result = openFile(AT_FDCWD, path, flags, rest);
  va_end(rest);
  return result;
}
