import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { CallPattern, SidecarSettings } from '../../../wire/arming';
import { HecklerError, messageOf } from '../../../wire/errors';
import { globPattern } from '../../analysis/identity/template';
import { toMs } from '../../config/duration';
import type { Context } from '../context';

/** The part of the sidecars' settings that the config alone decides. */
export type ConfiguredSettings = Omit<SidecarSettings, 'addresses' | 'noise' | 'blockOutside'>;

export async function sidecarSettings({ root, config }: Context): Promise<ConfiguredSettings> {
  const compile = (globs: CallPattern): CallPattern =>
    Object.fromEntries(
      Object.entries(globs).map(([part, glob]: [string, string]) => [part, globPattern(glob)]),
    );
  return {
    settleMs: toMs(config.settle),
    holdLimitMs: toMs(config.holdLimit),
    include: config.include.map(compile),
    exclude: config.exclude.map(compile),
    writes: config.writes.map(compile),
    reads: config.reads.map(compile),
    opaque: config.opaque,
    lateWork: {
      origins: [],
      jobTables: [],
      reachMs: config.given.settle ? toMs(config.settle) : undefined,
    },
    redact: config.redact,
    errorReplies: withApiError(config.errorReplies),
    protos:
      config.protos.length > 0
        ? await readProtos(
            config.protos.map((file) => resolve(root, file)),
            root,
          )
        : undefined,
  };
}

/** Payment SDKs take an `error` that is no object for something else, and then do not retry. */
function withApiError(
  given: ConfiguredSettings['errorReplies'],
): ConfiguredSettings['errorReplies'] {
  const message = 'The request could not be handled.';
  const body = JSON.stringify({ error: { type: 'api_error', message }, message });
  return { ...given, default: { body, ...given.default } };
}

async function readProtos(files: string[], root: string): Promise<object> {
  const { Root } = (await import('protobufjs')).default;
  const descriptor = new Root();
  descriptor.resolvePath = (origin, target) =>
    [dirname(origin), ...files.map(dirname), root]
      .map((folder) => resolve(folder, target))
      .find(existsSync) ?? target;
  try {
    return descriptor.loadSync(files, { keepCase: true }).toJSON();
  } catch (error) {
    throw new HecklerError(
      'bad-protos',
      `Cannot read the .proto files: ${messageOf(error)}`,
      'Check `protos` in heckler.yaml.',
    );
  }
}
