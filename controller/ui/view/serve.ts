import { decide, decisionInput } from '../../app/decisions/decide';
import { decideHarm, policyInput } from '../../app/decisions/policy';
import { answerForProject, projectAnswersInput } from '../../app/decisions/project-answers';
import { changeDecision, changeInput, undecide } from '../../app/decisions/reconsider';
import { lastChange, openRun } from '../../app/judged-runs';
import type { JudgedRun } from '../../model/result/run';
import { type ApiRoute, route } from '../../runtime/http/route';
import { serve } from '../../runtime/http/server';
import { pageDocument } from './document';

const DECIDED = '`{"decision", "cautions", "result"}`';

export interface View {
  /** Carries the token in its fragment, which a browser never sends. */
  url: string;
  close(): Promise<void>;
}

/** Serves the page for a project's last run, and follows that run and any later one. */
export async function serveView(root: string, options: { port?: number }): Promise<View> {
  const { url, token, close } = await serve([pageRoute(), ...runRoutes(root)], options);
  return { url: `${url}/#/?token=${token}`, close };
}

function pageRoute(): ApiRoute {
  const { policy, head, script } = pageDocument('live');
  return route(
    { method: 'GET', path: '/', summary: 'The evidence page', returns: 'HTML', open: true },
    (_input, reply) =>
      reply
        .type('text/html; charset=utf-8')
        .header('content-security-policy', `${policy}; frame-ancestors 'none'`)
        .send(head + script),
  );
}

function runRoutes(root: string): ApiRoute[] {
  let opened: { change: string; run: JudgedRun } | undefined;
  const current = (): JudgedRun => {
    const change = lastChange(root);
    if (opened?.change !== change) opened = { change, run: openRun(root) };
    return opened.run;
  };

  return [
    route(
      {
        method: 'GET',
        path: '/v1/run',
        summary: "The last run, judged against today's decisions",
        returns: 'What `heckler run --json` prints',
      },
      () => current().result,
    ),
    route(
      {
        method: 'GET',
        path: '/v1/run/change',
        summary: 'A cheap way to follow a run',
        returns: '`{"change"}`, a text that differs whenever /v1/run may',
      },
      () => ({ change: lastChange(root) }),
    ),
    route(
      {
        method: 'GET',
        path: '/v1/run/executions/{id}',
        summary: 'The evidence of one execution',
        returns: 'Its calls with their bodies, its effects, test output and service logs',
      },
      ({ params: { id = '' } }) => current().detail(id),
    ),
    route(
      {
        method: 'POST',
        path: '/v1/decisions',
        summary: 'Answer an open question',
        body: decisionInput,
        returns: DECIDED,
      },
      ({ body }) => decide(root, body),
    ),
    route(
      {
        method: 'POST',
        path: '/v1/answers',
        summary: 'Give one answer to some questions about records or blind spots',
        body: projectAnswersInput,
        returns: DECIDED,
      },
      ({ body }) => answerForProject(root, body),
    ),
    route(
      {
        method: 'POST',
        path: '/v1/policies',
        summary: 'Answer for every outcome of a harm',
        body: policyInput,
        returns: DECIDED,
      },
      ({ body }) => decideHarm(root, body),
    ),
    route(
      {
        method: 'POST',
        path: '/v1/decisions/{id}',
        summary: "Change a decision's answer",
        body: changeInput,
        returns: DECIDED,
      },
      ({ params: { id = '' }, body }) => changeDecision(root, id, body),
    ),
    route(
      {
        method: 'DELETE',
        path: '/v1/decisions/{id}',
        summary: 'Take a decision back',
        returns: DECIDED,
      },
      ({ params: { id = '' } }) => undecide(root, id),
    ),
  ];
}
