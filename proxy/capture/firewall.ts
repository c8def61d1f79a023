import { execFile } from 'node:child_process';
import type { Chain, Family } from './rules';

/** The iptables of one address family. It changes only Heckler's own chains, and the jumps to them. */
export class Firewall {
  private constructor(
    private readonly program: string,
    /** Chains that are already jumped to, perhaps since an earlier process in this container. */
    private readonly hooked: Set<string>,
  ) {}

  /** Installs `chains` through whichever of iptables' two back ends this kernel supports. */
  static async open(family: Family, chains: Chain[]): Promise<Firewall> {
    const through = async (backEnd: string): Promise<Firewall> => {
      const program = `${family === 6 ? 'ip6tables' : 'iptables'}-${backEnd}`;
      const firewall = new Firewall(program, jumpsIn(await run(`${program}-save`, [])));
      await firewall.replace(chains);
      return firewall;
    };
    return through('nft').catch((first) => through('legacy').catch(() => Promise.reject(first)));
  }

  /** Sets the rules of these chains, table by table, and stops at a table that the kernel refuses. */
  async replace(chains: Chain[]): Promise<void> {
    const tables = [...new Set(chains.map((chain) => chain.table))];
    const script = tables.flatMap((table) => {
      const own = chains.filter((chain) => chain.table === table);
      const unhooked = own.filter((chain) => !this.hooked.has(nameOf(chain)));
      return [
        `*${table}`,
        // Declaring a chain creates it, or empties it.
        ...own.map((chain) => `:${nameOf(chain)} - [0:0]`),
        ...own.flatMap(appendLines),
        ...unhooked.map((chain) => `-A ${chain.hook} -j ${nameOf(chain)}`),
        'COMMIT',
      ];
    });
    await this.restore(script);
    for (const chain of chains) this.hooked.add(nameOf(chain));
  }

  append(chain: Chain): Promise<void> {
    return this.restore([`*${chain.table}`, ...appendLines(chain), 'COMMIT']);
  }

  private async restore(script: string[]): Promise<void> {
    await run(`${this.program}-restore`, ['--noflush', '--wait'], `${script.join('\n')}\n`);
  }
}

function nameOf({ table, hook }: Chain): string {
  return `HECKLER-${table}-${hook}`;
}

function appendLines(chain: Chain): string[] {
  return chain.rules.map((rule) => `-A ${nameOf(chain)} ${rule}`);
}

function jumpsIn(saved: string): Set<string> {
  return new Set(saved.match(/(?<=-j )HECKLER-\S+/g));
}

function run(program: string, args: string[], input = ''): Promise<string> {
  const env = { ...process.env, XTABLES_LOCKFILE: '/dev/shm/xtables.lock' };
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { env }, (error, stdout, stderr) => {
      if (error) reject(new Error(stderr.trim().split('\n')[0] || error.message));
      else resolve(stdout);
    });
    child.stdin?.on('error', () => {}).end(input);
  });
}
