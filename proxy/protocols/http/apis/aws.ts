// AWS's JSON protocols name the action in `X-Amz-Target`, and its query protocol in `Action`.
import type { ApiNamer } from './api';

/** AWS's API guidelines keep these verbs for actions that change nothing. */
const READ = /^(Batch|Transact|Admin)?(Get|List|Describe|Query|Scan|Head|Search|Lookup)(?![a-z])/;

export const nameAws: ApiNamer = ({ header, query, body }) => {
  const isForm = header('content-type')?.includes('x-www-form-urlencoded');
  const name =
    header('x-amz-target')?.split('.').at(-1) ?? actionIn(query) ?? (isForm && actionIn(body));
  return name ? { name, write: !READ.test(name) } : null;
};

function actionIn(form: string): string | undefined {
  if (!/(^|&)Version=\d{4}-\d\d-\d\d(&|$)/.test(form)) return undefined;
  return /(?:^|&)Action=(\w+)/.exec(form)?.[1];
}
