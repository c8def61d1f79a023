// What Linux can tell about files, and Node does not pass on.
import { closeSync, constants, openSync } from 'node:fs';
import koffi from 'koffi';

const libc = process.platform === 'linux' ? koffi.load(null) : undefined;

const inotifyInit = libc?.func('int inotify_init1(int flags)');
const inotifyAdd = libc?.func('int inotify_add_watch(int fd, const char *path, uint32_t mask)');
const read = libc?.func('long read(int fd, _Out_ void *buffer, size_t size)');
const fcntl = libc?.func('int fcntl(int fd, int command, int argument)');

/** Modified, attributes, closed after writing, moved from, moved to, created, deleted. */
const CHANGES = 0x2 | 0x4 | 0x8 | 0x40 | 0x80 | 0x100 | 0x200;
const IN_Q_OVERFLOW = 0x4000;
const IN_IGNORED = 0x8000;
const EVENT_HEAD_BYTES = 16;

/**
 * The paths at which something has happened. `fs.watch` will not do: it can neither be asked for all
 * that has happened by now, nor tell that the kernel has dropped some of it.
 */
export class ChangeNotices {
  private readonly fd: number = inotifyInit?.(constants.O_NONBLOCK) ?? -1;
  private readonly paths = new Map<number, string>();
  private readonly buffer = Buffer.alloc(64 * 1024);
  private isComplete = this.fd >= 0;

  /** A folder's own entries, or a single file. */
  watch(path: string): void {
    if (!this.isComplete) return;
    const id: number = inotifyAdd?.(this.fd, path, CHANGES);
    if (id >= 0) this.paths.set(id, path);
    else if (koffi.errno() === koffi.os.errno.ENOSPC) this.close();
  }

  /** Since the last call. Null if there may be others. */
  take(): Set<string> | null {
    if (!this.isComplete) return null;
    const { buffer } = this;
    const changed = new Set<string>();
    let hasDropped = false;
    for (let size; (size = Number(read?.(this.fd, buffer, buffer.length))) > 0;) {
      for (let at = 0, end; at < size; at = end) {
        end = at + EVENT_HEAD_BYTES + buffer.readUInt32LE(at + 12);
        const [id, mask] = [buffer.readInt32LE(at), buffer.readUInt32LE(at + 4)];
        const name = buffer.toString('utf8', at + EVENT_HEAD_BYTES, end).replace(/\0+$/, '');
        const watched = this.paths.get(id);
        if (mask & IN_Q_OVERFLOW) hasDropped = true;
        if (mask & IN_IGNORED) this.paths.delete(id);
        else if (watched) changed.add(name ? `${watched}/${name}` : watched);
      }
    }
    return hasDropped ? null : changed;
  }

  close(): void {
    if (this.isComplete) closeSync(this.fd);
    this.isComplete = false;
  }
}

const F_SETLEASE = 1024;
const F_WRLCK = 1;

// Whoever opens a file in the instant that we have its lease has us sent this, which would end us.
process.on('SIGIO', () => {});

/** The kernel grants a lease only on a file that nobody else has open. Undefined where it cannot say. */
export function isHeldOpen(path: string): boolean | undefined {
  let fd: number | undefined;
  try {
    fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW);
    if (fcntl?.(fd, F_SETLEASE, F_WRLCK) === 0) return false;
    return fcntl && koffi.errno() === koffi.os.errno.EAGAIN ? true : undefined;
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
