// Servers as processes of their own, for measuring them. Benchmarks use this too, so it needs no Jest.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort, isListening } from '../../local/ports';

/** Stops all that was started through it. */
export class Processes {
  #children = [];

  static async within(work) {
    const processes = new Processes();
    try {
      return await work(processes);
    } finally {
      processes.stop();
    }
  }

  /** Runs `command(port)` for a free port, and resolves once that port accepts connections. */
  async serve(command, { ipc = false } = {}) {
    const port = await freePort();
    const [program, ...args] = command(port).map(String);
    const child = spawn(program, args, {
      stdio: ['ignore', 'ignore', 'inherit', ...(ipc ? ['ipc'] : [])],
    });
    this.#children.push(child);
    await once(child, 'spawn').catch(() => Promise.reject(new Error(`${program} is missing`)));
    for (const deadline = Date.now() + 90_000; !(await isListening(port)); await sleep(25)) {
      if (child.exitCode !== null || Date.now() > deadline) throw new Error(`${program} failed`);
    }
    return { port, child };
  }

  stop() {
    for (const child of this.#children.splice(0)) child.kill('SIGKILL');
  }
}
