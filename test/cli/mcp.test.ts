import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { parse } from 'yaml';
import { openRun } from '../../controller/app/judged-runs';
import { cli, copyProject, heckler, until } from '../support/heckler';

const RUN = { mode: 'local', faults: ['error', 'reply-lost'], operation: '*confirm' };

// The tests share one client and one copy of the demo, and follow the loop in order.
describe('an MCP client, on the demo', () => {
  const client = new Client({ name: 'scripted-client', version: '1' });
  let project, transport, charged;
  beforeAll(() => {
    project = copyProject('demo-tartan');
    const env = { HECKLER_WATCH_LIMIT: process.env.HECKLER_WATCH_LIMIT };
    const server = { command: process.execPath, args: [cli, 'mcp'], cwd: project, env };
    transport = new StdioClientTransport(server);
    return client.connect(transport);
  });
  afterAll(() => client.close());

  async function call(name, input = {}, options = {}) {
    const request = { name, arguments: input };
    const answer = await client.callTool(request, undefined, { timeout: 120_000, ...options });
    return { isError: answer.isError, ...JSON.parse(answer.content[0].text) };
  }

  test('is told never to answer for the user, and what to do before there is a run', async () => {
    expect(client.getInstructions()).toContain('Never answer a question for the user');
    expect(await call('questions')).toMatchObject({ isError: true, error: { code: 'no-run' } });
  });

  test('runs with rising progress, and gets the questions without the executions', async () => {
    const progress = [];
    const run = await call('run', RUN, { onprogress: (step) => progress.push(step) });
    expect(run).toMatchObject({ isError: false, status: 'failed', plans: { failed: 1 } });
    expect(run.executions).toBeUndefined();
    const values = progress.map((step) => step.progress);
    expect(values).toEqual([...new Set(values)].sort((a, b) => a - b));
    expect(progress.some(({ total }) => total >= 2)).toBe(true);

    charged = run.questions[0];
    expect(charged.effects).toContainEqual(expect.objectContaining({ name: 'Order', value: '0' }));
  });

  test("gets a question's evidence, and a link to it for the user", async () => {
    expect((await call('questions')).questions[0].id).toBe(charged.id);
    expect(JSON.stringify(await call('show', { id: charged.id }))).toContain('reply-lost');
    const { url } = await call('view', { question: charged.id });
    expect(url).toContain(`#/question/${charged.id}?token=`);
    expect((await fetch(url)).status).toBe(200);
  });

  test('records a decision as made through that client', async () => {
    const given = { answer: 'forbid', reason: '--no ticket, no charge', by: 'Scripted example' };
    const { decision } = await call('decide', { question: charged.id, ...given });
    expect(decision).toMatchObject({ ...given, agent: 'scripted-client' });
  });

  test('replays the forbidden case', async () => {
    const replay = await call('replay', { mode: 'local' });
    expect(replay).toMatchObject({ status: 'failed', plans: { forbidden: 1 } });
  });

  test('ends with a summary of the request and the decision, and a report', async () => {
    await call('note', { kind: 'request', text: '- sell seat A1' });
    const summary = JSON.stringify(await call('summary'));
    expect(summary).toContain('- sell seat A1');
    expect(summary).toContain('--no ticket, no charge');
    await call('report', { out: 'evidence.html' });
    expect(readFileSync(join(project, 'evidence.html'), 'utf8')).toContain('scripted-client');
  });

  test('records a policy, changes it and takes it back', async () => {
    const reason = 'A scripted example';
    const { decision } = await call('decide', { harm: 'clean-failure', answer: 'allow', reason });
    const changed = await call('decide', { question: decision.id, answer: 'forbid', reason });
    expect(changed.decision).toMatchObject({ policy: true, answer: 'forbid' });
    await call('undecide', { decision: decision.id });
    expect(existsSync(join(project, decision.file))).toBe(false);
  });

  test.each([
    ['cancelling the request', (cancel) => cancel.abort()],
    ['ending the server', () => process.kill(transport.pid, 'SIGTERM')],
  ])('stops a run by %s', async (_way, stop) => {
    const cancel = new AbortController();
    let begin;
    const begun = new Promise((resolve) => (begin = resolve));
    const onprogress = ({ total }) => total && begin();
    const running = call('run', { mode: 'local' }, { signal: cancel.signal, onprogress });
    await begun;
    stop(cancel);
    await expect(running).rejects.toThrow();
    await until(() => openRun(project).result.state === 'stopped');
    expect(openRun(project).result.pending).toBeGreaterThan(0);
  });
});

test('init installs a skill in the Agent Skills format', async () => {
  const project = copyProject('demo-tartan');
  expect((await heckler(project, ['init', '--skill'])).code).toBe(0);
  const skill = readFileSync(join(project, '.claude/skills/heckler/SKILL.md'), 'utf8');
  const [, frontMatter, body] = skill.split(/^---$/m);
  const { name, description } = parse(frontMatter);
  expect(name).toBe('heckler');
  expect(description.length).toBeLessThanOrEqual(1024);
  expect(body).toContain('Never weaken or remove a check');
});
