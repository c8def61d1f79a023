// The commands that set a project up, and look after its stack.
import type { Command } from 'commander';
import { EXIT_CODES } from '../../analysis/judge/status';
import {
  checkSetUp,
  initProject,
  startKeptStack,
  stopKeptStack,
  wrappingOverride,
} from '../../app/set-up';
import { installSkill } from '../mcp/skill';
import { bullets, command, type Line, quoted, type Style } from '../terminal/lines';
import { action } from './action';
import { addFlags, PROJECT_FLAGS, STACK_FLAGS } from './flags';

const CHECK_STYLES: Record<string, Style> = { ok: 'green', warning: 'yellow', failed: 'red' };

export function addStackCommands(program: Command): void {
  const init = program
    .command('init')
    .description('write a short heckler.yaml for this project')
    .option('--skill', 'also install the skill that teaches a coding agent the loop');
  const initFlags = addFlags(init, { Project: PROJECT_FLAGS });
  action<{ skill?: boolean }>(init, async (call) => {
    const { root, options } = call;
    const { file, existed } = await initProject(call, initFlags());
    const written = existed ? [] : [file];
    if (options.skill) written.push(installSkill(root));
    const lines: Line[] = [
      ...(existed ? [{ text: `${file} exists already, and was left as it is.` }] : []),
      ...written.map((file) => ({ text: `Wrote ${file}` })),
      ...(options.skill ? [] : [{ text: 'To teach a coding agent the loop, add --skill.' }]),
    ];
    return {
      json: { written, next: 'heckler run' },
      lines: [...lines, command('Next: heckler run')],
    };
  });

  const doctor = program
    .command('doctor')
    .description('check that this machine and project can be wrapped');
  const doctorFlags = addFlags(doctor, { Project: PROJECT_FLAGS });
  action(doctor, async (call) => {
    const checks = await checkSetUp(call, doctorFlags());
    const failed = checks.find(({ status }) => status === 'failed');
    const lines = checks.flatMap(({ name, status, detail, next }): Line[] => {
      const [finding, ...output] = detail.split('\n');
      return [
        { text: `${status.padEnd(8)}${name}: ${finding}`, style: CHECK_STYLES[status], hang: 8 },
        ...quoted(output.join('\n'), 8),
        ...(next ? [{ text: next, indent: 8 }] : []),
      ];
    });
    return {
      json: { checks, next: failed?.next ?? 'heckler run' },
      lines,
      exitCode: failed ? EXIT_CODES.error : 0,
    };
  });

  const up = program
    .command('up')
    .description('start a wrapped stack and keep it, so that runs start at once');
  const upFlags = addFlags(up, { Stack: STACK_FLAGS.filter(([key]) => key !== 'mode') });
  action(up, async (call) => {
    const { project, env, warnings } = await startKeptStack(call, upFlags());
    const urls = Object.entries(env).filter(([name]) => name.startsWith('HECKLER_URL_'));
    return {
      json: { project, urls: Object.fromEntries(urls), warnings, next: 'heckler run' },
      lines: [
        { text: `The stack ${project} is up. Runs will use it until \`heckler down\`.` },
        ...urls.map(([name, url]) => ({ text: `${name}=${url}`, indent: 2 })),
        ...bullets(warnings, 0),
      ],
    };
  });

  action(
    program.command('down').description('remove the stack that `heckler up` kept'),
    async (call) => {
      const removed = await stopKeptStack(call);
      return {
        json: { removed },
        lines: [
          { text: removed ? 'Removed the kept stack.' : 'No stack was kept for this folder.' },
        ],
      };
    },
  );

  const wrap = program
    .command('wrap')
    .description('print the Compose override that wraps the app; needs no engine');
  const wrapFlags = addFlags(wrap, { Project: PROJECT_FLAGS });
  action(wrap, async (call) => {
    const override = await wrappingOverride(call, wrapFlags());
    return {
      json: { override },
      lines: override
        .trimEnd()
        .split('\n')
        .map((text) => ({ text, verbatim: true })),
    };
  });
}
