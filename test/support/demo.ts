import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { copyProject, repository } from './heckler';

/** A built copy of TartanTickets, with a way to apply the patches in its story/ folder. */
export function copyDemo() {
  const folder = copyProject('demo-tartan');
  const build = () => execFileSync(process.execPath, ['build.mjs'], { cwd: folder });
  build();
  const patch = (name, ...flags) => {
    execFileSync('git', ['apply', ...flags, `story/${name}.patch`], { cwd: folder });
    build();
  };
  return { folder, apply: (name) => patch(name), revert: (name) => patch(name, '--reverse') };
}

export const CHECKOUT = 'tickets POST /checkout';
export const CREATE = 'pay POST /payment_intents';
export const CONFIRM = 'pay POST /payment_intents/:id/confirm';
export const CONFIRMATION = 'mail MAIL "Booking confirmed" to customer@example.com';
export const RECEIPT = 'mail MAIL "Receipt" to customer@example.com';
export const TEXT = 'sms POST /messages';

/** The faults that land before the work is done. */
export const before = (call) => ['error', 'reset', 'timeout'].map((kind) => `${call} [${kind}]`);
export const replyLost = (call) => `${call} [reply-lost]`;

/** An execution's faults, in the words above. One that did not fire says so. */
export const planOf = ({ faults }) =>
  faults
    .map(({ to, label, kind, fired }) => `${to} ${label} [${kind}]${fired ? '' : ' did not fire'}`)
    .join(' + ');

/** `{ plan: 'test result, verdict' }` for each faulted execution. */
export const resultsOf = ({ executions }) =>
  Object.fromEntries(
    executions.slice(1).map((each) => [planOf(each), `${each.test}, ${each.verdict}`]),
  );

export const allWith = (plans, result) => Object.fromEntries(plans.map((plan) => [plan, result]));

/** Six calls under four faults, which must come out the same on Compose and in local mode. */
export const FIRST_DRAFT_RESULTS = {
  ...allWith([CHECKOUT, CREATE, CONFIRM].flatMap(before), 'passed, question'),
  ...allWith([CREATE].map(replyLost), 'passed, question'),
  ...allWith([CHECKOUT, CONFIRM].map(replyLost), 'failed, failed'),
  ...allWith([CONFIRMATION, RECEIPT, TEXT].flatMap(before), 'failed, failed'),
  ...allWith([CONFIRMATION, RECEIPT, TEXT].map(replyLost), 'passed, recovered'),
};

/** The tutorial has its reader type the ids of the first run's questions and cases. */
export function expectTutorialIds({ questions, executions }) {
  const tutorial = readFileSync(join(repository, 'docs', 'tutorial.md'), 'utf8');
  const typed = tutorial.match(/(?<=^heckler (decide|show|replay) )\w+/gm);
  expect([...questions, ...executions].map(({ id }) => id)).toEqual(expect.arrayContaining(typed));
}
