import { startHeckler, until } from './heckler';

/** Starts `heckler view`. `link` is the address that it printed, with the token. */
export async function startView(project, args = []) {
  const { child, output, done } = startHeckler(project, ['view', ...args]);
  const [link, origin, token] = await until(
    () => /(http:\S+)\/#\/\?token=(\S+)\s/.exec(output.stdout + output.stderr),
    'the address of the page',
  );
  const stop = () => {
    child.kill('SIGINT');
    return done;
  };
  return { link: link.trim(), origin, token, stop };
}
