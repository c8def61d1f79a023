import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expectReleased } from './support/golden';
import { cli, finish, fixture, heckler, project, repository, start } from './support/project';

const COMMANDS = `run replay worker merge questions show view report summary verify decide review
  widen retire waive note init doctor up down wrap mcp`.split(/\s+/);

const readJson = (name) => JSON.parse(readFileSync(join(repository, name), 'utf8'));

function withSamples() {
  const root = project(fixture('stand'));
  cpSync(fixture('samples/heckler'), join(root, 'heckler'), { recursive: true });
  cpSync(fixture('samples/private'), join(root, '.heckler'), { recursive: true });
  return root;
}

/** The dotted path of each key that a JSON Schema names. */
function keysOf({ properties = {}, items, additionalProperties }, prefix = '') {
  const named = Object.entries(properties).flatMap(([key, schema]) => [
    prefix + key,
    ...keysOf(schema, `${prefix}${key}.`),
  ]);
  const members = [items, additionalProperties].filter((schema) => schema?.properties);
  return [...named, ...members.flatMap((schema) => keysOf(schema, `${prefix}*.`))];
}

test.each(COMMANDS)('the flags of %s', async (command) => {
  const { code, stdout } = await finish(start(__dirname, command, '--help'));
  expect(code).toBe(0);
  expect(stdout).toContain(`heckler ${command}`);
  const declared = stdout.match(/^ {2}(-\w, )?--[\w-]+/gm).join(' ');
  expectReleased('flags', command, declared.match(/-[\w-]+/g));
});

test('config keys', () => {
  expectReleased('surface', 'config keys', keysOf(readJson('heckler.schema.json')));
});

test.each([
  ['require', '(async (name) => require(name))'],
  ['import', '((name) => import(name))'],
])('exports, through %s', (way, load) => {
  const script = `Promise.all(['heckler', 'heckler/client'].map(${load})).then((modules) =>
    console.log(JSON.stringify(modules.flatMap(Object.keys))))`;
  const printed = execFileSync(process.execPath, ['-e', script], { cwd: withSamples() });
  expectReleased('surface', `exports through ${way}`, JSON.parse(printed));
});

test("the package's entry points and types", () => {
  const { bin, exports } = readJson('package.json');
  expect(existsSync(join(repository, bin.heckler))).toBe(true);
  expectReleased('surface', 'entry points', Object.keys(exports));
  const types = readFileSync(join(repository, exports['./client'].import.types), 'utf8');
  expectReleased('surface', 'types', types.match(/(?<=export (interface|type) )\w+/g));
});

test('MCP tools and their inputs', async () => {
  const client = new Client({ name: 'compat', version: '1' });
  const server = { command: process.execPath, args: [cli, 'mcp'], cwd: withSamples() };
  await client.connect(new StdioClientTransport(server));
  try {
    const { tools } = await client.listTools();
    const names = tools.flatMap(({ name, inputSchema }) => [
      name,
      ...Object.keys(inputSchema.properties ?? {}).map((key) => `${name}.${key}`),
    ]);
    expectReleased('surface', 'MCP tools', names);
    const { content } = await client.callTool({ name: 'questions', arguments: {} });
    expect(JSON.parse(content[0].text).status).toBe('failed');
  } finally {
    await client.close();
  }
});

test('stored files of format 1 open, and are judged as they were', async () => {
  const root = withSamples();
  expect(await heckler(0, root, 'questions')).toMatchObject({
    status: 'failed',
    questions: [{ executions: ['e7f3eccc75'] }, { executions: ['3a7b71829c'] }],
    controls: { survived: 0, waived: 3 },
  });
  expect(await heckler(0, root, 'verify')).toMatchObject({ verified: true });
  expect(JSON.stringify(await heckler(0, root, 'show', 'e7f3eccc75'))).toContain('POST /charges');
  expect(existsSync((await heckler(0, root, 'report')).file)).toBe(true);
  const { request, decisions } = await heckler(0, root, 'summary', '--no-suite');
  expect(request).toEqual(['A scripted example.']);
  expect(decisions.map(({ id }) => id).sort()).toEqual(['0cf00841fa', '52efa46a27']);
});
