// The flags that mirror heckler.yaml. Their help and defaults come from its schema.
import { type Command, Option } from 'commander';
import { configSchema, type Flags } from '../../config/schema';
import type { Invocation } from '../../model/invocation';
import { commaList } from '../text/comma-list';

type Parse = (text: string, earlier: never) => unknown;
type Flag = [key: keyof Flags, syntax: string, parse?: Parse];

const each = (text: string, earlier: string[] = []): string[] => [...earlier, text];
export const list = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...commaList(text),
];
export const number = (text: string): number | string =>
  /^-?\d+$/.test(text) ? Number(text) : text;

export const PROJECT_FLAGS: Flag[] = [
  ['files', '-f, --file <file>', each],
  ['profiles', '--profile <name>', each],
  ['envFiles', '--env-file <file>', each],
];

export const STACK_FLAGS: Flag[] = [
  ...PROJECT_FLAGS,
  ['mode', '--mode <auto|compose|local>'],
  ['testService', '--test-service <service>'],
  ['freePorts', '--free-ports'],
  ['allowExternalVolumes', '--allow-external-volumes'],
  ['shareMounts', '--share-mounts <paths>', list],
  ['allowOutside', '--allow-outside <hosts>', list],
  ['blockOutside', '--block-outside'],
  ['tls', '--no-tls'],
  ['startTimeout', '--start-timeout <duration>'],
];

export const EXECUTION_FLAGS: Flag[] = [
  ['split', '--split <auto|none|runner>'],
  ['reset', '--reset <command>'],
  ['restore', '--no-restore'],
  ['recreate', '--recreate <services>', list],
  ['freshStack', '--fresh-stack'],
  ['opaque', '--opaque <dependencies>', list],
  ['settle', '--settle <duration>'],
  ['holdLimit', '--hold-limit <duration>'],
  ['watchLimit', '--watch-limit <duration>'],
  ['testTimeout', '--test-timeout <duration>'],
  ['idle', '--idle <duration>'],
  ['workers', '--workers <n|auto>', number],
  ['queue', '--queue <url>'],
];

export const SEARCH_FLAGS: Flag[] = [
  ['faults', '--faults <list>', list],
  ['protocols', '--protocols <list>', list],
  ['maxFaults', '--max-faults <n|all>', number],
  ['customer', '--customer <retry,double>', list],
  ['prune', '--no-prune'],
  ['screen', '--no-screen'],
  ['audit', '--audit <n>', number],
  ['seed', '--seed <n>', number],
  ['services', '--service <list>', list],
  ['operations', '--operation <glob>', each],
  ['maxExecutions', '--max-executions <n>', number],
  ['maxTime', '--max-time <duration>'],
  ['resume', '--no-resume'],
  ['changed', '--changed'],
  ['shard', '--shard <i/n>'],
];

export const OUTPUT_FLAGS: Flag[] = [
  ['strict', '--strict'],
  ['silence', '--silence <list>', list],
  ['junit', '--junit <file>'],
  ['markdown', '--markdown <file>'],
  ['out', '--out <folder>'],
];

/** Adds flags to a command, and returns the reader of those that the user gave. */
export function addFlags(command: Command, groups: Record<string, Flag[]>): () => Invocation {
  const defaults = configSchema.parse({});
  const added = Object.entries(groups).flatMap(([title, flags]) =>
    flags.map(([key, syntax, parse]) => {
      const description = configSchema.shape[key].description ?? '';
      const usual = String(defaults[key] ?? '');
      const option = new Option(syntax).helpGroup(`${title}:`);
      if (option.negate)
        option.description = `Do not ${description.charAt(0).toLowerCase()}${description.slice(1)}`;
      else
        option.description =
          option.required && usual ? `${description} Default: ${usual}` : description;
      command.addOption(
        parse
          ? option.argParser<unknown>((text, earlier) => parse(text, earlier as never))
          : option,
      );
      return { key, name: option.attributeName() };
    }),
  );
  command.option('--config <file>', 'read this file in place of heckler.yaml');
  return () => ({
    flags: Object.fromEntries(
      added
        .filter(({ name }) => command.getOptionValueSource(name) === 'cli')
        .map(({ key, name }) => [key, command.getOptionValue(name)]),
    ),
    configFile: command.getOptionValue('config') as string | undefined,
  });
}
