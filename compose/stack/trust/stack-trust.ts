import { chmodSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, posix, relative } from 'node:path';
import type { RedisBus } from '../../../bus/redis';
import { createAuthority, extendedContent, hashedFiles } from '../../../trust/authority';
import { NamedBundles } from '../../../trust/named-bundles';
import { AUTHORITY_ON_BUS, type RunAuthority } from '../../../wire/authority';
import type { Launch, StackOptions } from '../../../wire/stack';
import { inspect } from '../../engine/containers';
import { imageOf } from '../../override/service';
import type { TrustChanges } from '../../override/wrapping';
import { isDatastore } from '../../project/storage';
import { inspectImage } from '../images';
import type { PrivateCopy } from '../private-copy';
import { isWithin } from './mounted-files';
import { type TrustedFile, trustedFilesOf } from './service-trust';

/** A kept stack's authority serves the next run too, if that finds the same bundles. */
interface HeldAuthority extends RunAuthority {
  bundles: string;
}

/** Has a stack's services, and the test, trust the run's authority. Only its certificates reach a file. */
export class StackTrust {
  /** See `Stack.extendedFiles`. */
  readonly extendedFiles: string[] = [];
  private readonly ofTest: NamedBundles;
  private readonly folder: string;
  private found?: Promise<Map<string, TrustedFile[]>>;
  private held?: HeldAuthority;
  /** `folder` as the engine knows it. Absent where it cannot, or TLS is not to be read. */
  private engineFolder?: string;

  constructor(
    private readonly copy: PrivateCopy,
    private readonly options: StackOptions,
  ) {
    const test = { command: options.testCommand ?? [], cwd: options.root, env: process.env };
    this.ofTest = new NamedBundles(options.readTls ? [test] : []);
    this.folder = join(copy.wrapping.folder, 'trust');
  }

  /** Looks for these services' bundles, in the background. `guest` is the container that Heckler is in. */
  search(services: string[], guest?: string): void {
    this.found = this.find(services, guest);
    this.found.catch(() => {});
  }

  /**
   * Puts the authority on the bus and its certificates in the override, before any service starts.
   * Resolves to the services that must start again, if they run, because they trust an older one.
   */
  async install(bus: RedisBus): Promise<string[]> {
    const found = (await this.found) ?? new Map<string, TrustedFile[]>();
    const onBus = await bus.fetch(AUTHORITY_ON_BUS);
    const before = this.held ?? (JSON.parse(onBus ?? 'null') as HeldAuthority | null);
    if (!this.held && this.engineFolder) this.held = this.handOut(found, before);
    const text = JSON.stringify(this.held ?? null);
    if (text === (onBus ?? 'null')) return [];
    await bus.hold(AUTHORITY_ON_BUS, text);
    bus.publish('orders', { type: 'new-authority' });
    return this.held === before ? [] : [...found.keys()];
  }

  /** For a test that runs on this machine. */
  redirect({ command, env }: Launch): Launch {
    const changes = this.ofTest.redirect({ command, cwd: this.options.root, env: process.env });
    return { command: changes.command, env: { ...changes.env, ...env } };
  }

  close(): void {
    this.ofTest.removeCopies();
  }

  private async find(services: string[], guest?: string): Promise<Map<string, TrustedFile[]>> {
    const { copy } = this;
    const found = new Map<string, TrustedFile[]>();
    if (this.options.readTls) this.engineFolder = await this.asEngineSees(this.folder, guest);
    if (!this.engineFolder) return found;
    const clients = services.filter(
      (name) => !isDatastore(copy.wrapping.model.services[name] ?? {}),
    );
    const files = await Promise.all(
      clients.map(async (name) => {
        const image = await inspectImage(copy.engine, imageOf(copy.wrapping, name));
        return [name, image ? await trustedFilesOf(copy, name, image) : []] as const;
      }),
    );
    return new Map(files);
  }

  /** From inside a container, only a folder that is itself mounted can be mounted elsewhere. */
  private async asEngineSees(path: string, guest?: string): Promise<string | undefined> {
    if (!guest) return path;
    const mounts = (await inspect(this.copy.engine, guest))?.Mounts ?? [];
    const mount = mounts
      .sort((a, b) => b.Destination.length - a.Destination.length)
      .find(({ Destination }) => isWithin(path, Destination));
    return mount && posix.join(mount.Source, relative(mount.Destination, path));
  }

  private handOut(found: Map<string, TrustedFile[]>, before: HeldAuthority | null): HeldAuthority {
    const mounted = [...found.values()].flat().map(({ bundle }) => bundle);
    const all = [...mounted, ...this.ofTest.all];
    const bundles = [...new Set(all.map(({ id }) => id))].sort().join();
    const authority = before?.bundles === bundles ? before : { ...createAuthority(all), bundles };

    this.ofTest.writeCopies(authority);
    if (authority !== before) rmSync(this.folder, { recursive: true, force: true });
    mkdirSync(this.folder, { recursive: true });
    const changes = [...found].map(([name, files]) => [name, this.give(name, files, authority)]);
    this.copy.trust(Object.fromEntries(changes));
    return authority;
  }

  /** Writes a service's copies, and returns what makes it read them. */
  private give(service: string, files: TrustedFile[], authority: RunAuthority): TrustChanges {
    const changes: TrustChanges = { mounts: [], environment: {} };
    const mount = (
      name: string,
      content: Buffer | string,
      target: string,
      writable = false,
    ): void => {
      const path = join(this.folder, name);
      if (!existsSync(path)) {
        writeFileSync(path, content);
        // Whatever the umask, since a service may run as any user.
        chmodSync(path, 0o644);
      }
      const source = join(this.engineFolder ?? '', name);
      const bind = { selinux: 'z' };
      changes.mounts.push({ type: 'bind', source, target, read_only: !writable, bind });
    };
    for (const { bundle, target, variable, fromHost, writable, hashedFolder } of files) {
      const name = fromHost ? bundle.id : `${service}-${bundle.id}`;
      mount(name, extendedContent(bundle, authority), target, writable);
      if (hashedFolder)
        for (const [file, pem] of hashedFiles(bundle, authority))
          mount(file, pem, posix.join(hashedFolder, file));
      if (fromHost && !this.extendedFiles.includes(target)) this.extendedFiles.push(target);
      if (variable) changes.environment[variable] = target;
    }
    return changes;
  }
}
