import { existsSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { VolumeInspectInfo } from 'dockerode';
import { HecklerError } from '../../../wire/errors';
import { lastLines } from '../../../wire/last-lines';
import type { StackOptions } from '../../../wire/stack';
import { unlessRefused } from '../../engine/api';
import { control, quoted, removeContainer } from '../../engine/containers';
import { COPY_SCRIPT, fileOf, volumeOf } from '../../override/storage';
import { changedSince } from '../../project/edits';
import { type PrivateMount, privatePlaceOf, shownPath } from '../../project/private-mounts';
import { hostPath } from '../../project/storage';
import type { PrivateCopy } from '../private-copy';
import { resourcesOf } from '../removal';
import { bindAt, labelsOf, runHelper, volumeAt } from './helper';
import { holderOf, layOver, removeOverlay } from './overlay';

const MOST_COPIED_GIB = 10;

/** `head` ends the count as soon as one folder is over the limit. */
const REFUSE_LARGE = `if [ -n "$(du -xt ${MOST_COPIED_GIB}G /from | head -n 1)" ]
then echo 'It holds more than ${MOST_COPIED_GIB} GiB.'; exit 1; fi`;

/** Makes and removes the stack's own versions of the bind mounts that it could write to. */
export class PrivateMounts {
  private providedAt = Date.now();

  constructor(
    private readonly copy: PrivateCopy,
    private readonly options: Pick<StackOptions, 'root' | 'signal' | 'progress'>,
  ) {}

  /** Makes those that are missing. */
  async provide(): Promise<void> {
    if (this.all.length === 0) return;
    // Cleaning up after a failure must not race with what is still being made.
    const results = await Promise.allSettled(this.all.map((mount) => this.provideOne(mount)));
    for (const result of results) if (result.status === 'rejected') throw result.reason;
    this.providedAt = Date.now();
    this.copy.writeOverride();
  }

  /** For a kept stack, which must run what the developer has now. A datastore keeps its data. */
  async dropEdited(): Promise<void> {
    for (const mount of this.all) {
      const takenAt = this.takenAt(mount);
      if (takenAt === undefined || mount.isDatastore) continue;
      if (changedSince(mount.source, takenAt)) await this.drop(mount);
    }
  }

  /** Removes one, with the containers that use it. */
  async drop(mount: PrivateMount): Promise<void> {
    const { engine, wrapping } = this.copy;
    const [volume, file] = [volumeOf(wrapping, mount), fileOf(wrapping, mount)];
    const { containers } = await resourcesOf(engine, wrapping.project);
    const users = containers.filter(({ Mounts }) =>
      Mounts.some(({ Name = '', Source }) => `${Name} ${Source}`.includes(mount.name)),
    );
    await Promise.all(users.map(({ Id }) => removeContainer(engine, Id)));
    await removeOverlay(this.copy, volume);
    for (const path of [file, this.stampOf(mount)]) rmSync(path, { force: true });
  }

  /** The mounts that either side has written to since the start, as the user would name them. */
  async diverged(): Promise<string[]> {
    const { copy, options } = this;
    const differs = async (mount: PrivateMount): Promise<boolean> => {
      if (changedSince(mount.source, this.providedAt)) return true;
      if (mount.kind === 'file') return changedSince(fileOf(copy.wrapping, mount), this.providedAt);
      const script = `find /to -name .heckler -prune -o -newerct @${this.providedAt / 1000} -print -quit`;
      const mounts = [volumeAt('/to', volumeOf(copy.wrapping, mount))];
      return (await runHelper(copy, script, mounts, options.signal)).output !== '';
    };
    const mounts = this.all.filter(({ isDatastore }) => !isDatastore);
    const answers = await Promise.all(mounts.map(differs));
    return mounts
      .filter((_, at) => answers[at])
      .map(({ source }) => shownPath(options.root, source));
  }

  private get all(): PrivateMount[] {
    return this.copy.wrapping.mounts.private;
  }

  /** A file that says that the private version is whole, and by its time, when it was taken. */
  private stampOf({ name }: PrivateMount): string {
    return join(this.copy.wrapping.folder, `${name}.taken`);
  }

  private takenAt(mount: PrivateMount): number | undefined {
    return statSync(this.stampOf(mount), { throwIfNoEntry: false })?.mtimeMs;
  }

  private async provideOne(mount: PrivateMount): Promise<void> {
    const { engine, wrapping, mountpoints } = this.copy;
    const volume = volumeOf(wrapping, mount);
    const inspect = (): Promise<VolumeInspectInfo | undefined> =>
      engine.ask((client) => client.getVolume(volume).inspect()).catch(unlessRefused);
    const exists = mount.kind === 'file' ? existsSync(fileOf(wrapping, mount)) : await inspect();
    if (exists && this.takenAt(mount) !== undefined) {
      await control(engine, holderOf(volume), 'start');
    } else {
      if (exists) await this.drop(mount);
      await this.make(mount, volume);
      writeFileSync(this.stampOf(mount), '');
    }
    if (mount.kind === 'file') return;
    mountpoints[mount.name] = (
      await engine.ask((client) => client.getVolume(volume).inspect())
    ).Mountpoint;
    await this.makeInnerFolders(mount, volume);
  }

  private async make(mount: PrivateMount, volume: string): Promise<void> {
    const { copy, options } = this;
    const { engine, wrapping } = copy;
    const { source, kind, isDatastore } = mount;
    const from = bindAt('/from', source);
    if (kind === 'file') {
      const to = bindAt('/to', wrapping.folder, false);
      return this.run(mount, `cp -a /from /to/${mount.name}`, [from, to]);
    }
    const isVirtual = wrapping.engine?.isVirtual ?? false;
    const mayLayOver = kind === 'folder' && !isDatastore && !isVirtual;
    if (mayLayOver && (await layOver(copy, source, volume, options.signal))) return;

    await engine.ask((client) => client.createVolume({ Name: volume, Labels: labelsOf(copy) }));
    const to = volumeAt('/to', volume);
    if (kind === 'absent') return this.run(mount, 'chmod 777 /to', [to]);
    options.progress(`Copying ${shownPath(options.root, source)} for the private stack`);
    const steps = isDatastore
      ? [COPY_SCRIPT]
      : [REFUSE_LARGE, COPY_SCRIPT, ...(isVirtual ? ['chmod -R a+rwX /to'] : [])];
    return this.run(mount, steps.join('\n'), [from, to]);
  }

  /** The engine would make a missing folder on the host, if it were asked to mount it from there. */
  private async makeInnerFolders(mount: PrivateMount, volume: string): Promise<void> {
    const { model, mounts } = this.copy.wrapping;
    const missing = Object.values(model.services)
      .flatMap(({ volumes = [] }) => volumes)
      .flatMap((declared) => privatePlaceOf(mounts, hostPath(model, declared)) ?? [])
      .filter((place) => place.mount === mount && place.subpath !== '')
      .filter(({ subpath }) => !existsSync(join(mount.source, subpath)))
      .map(({ subpath }) => quoted(posix.join('/to', subpath)));
    if (missing.length === 0) return;
    await this.run(mount, `mkdir -p -m 777 ${missing.join(' ')}`, [volumeAt('/to', volume)]);
  }

  private async run(
    { source }: PrivateMount,
    script: string,
    mounts: Parameters<typeof runHelper>[2],
  ): Promise<void> {
    const { ok, output } = await runHelper(this.copy, script, mounts, this.options.signal);
    if (ok) return;
    const path = shownPath(this.options.root, source);
    throw new HecklerError(
      'mount-not-copied',
      `Heckler could not make a private copy of ${path}.`,
      `Mount it with :ro if the app only reads it, or pass --share-mounts ${path} if faults may change it.`,
      lastLines(output),
    );
  }
}
