import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Engine } from '../../compose/engine/api';
import { noteImageInUse, notesLabel, pruneSidecarImages } from '../../compose/image/prune';
import { docker, projectOf, uniqueName } from '../support/compose';
import { scratch } from '../support/heckler';
import { describeWith } from '../support/requires';

describeWith(['docker'], "the sidecars' images", () => {
  const names = ['own', 'elsewhere', 'uninstalled', 'replaced', 'foreign'];
  const tags = Object.fromEntries(names.map((it) => [it, `heckler-sidecar:${uniqueName(it)}`]));
  const usualCache = process.env.XDG_CACHE_HOME;

  afterAll(async () => {
    process.env.XDG_CACHE_HOME = usualCache ?? '';
    await docker(['image', 'rm', '--force', ...Object.values(tags)]).catch(() => {});
  });

  test('are removed once no installation uses them', async () => {
    const cache = (process.env.XDG_CACHE_HOME = scratch());
    const context = projectOf({ Dockerfile: 'FROM debian:bookworm-slim\n' });
    const { foreign, ...ours } = tags;
    const tagging = Object.values(ours).flatMap((tag) => ['--tag', tag]);
    await docker(['build', '--label', notesLabel(), ...tagging, context]);
    await docker(['tag', 'debian:bookworm-slim', foreign]);

    const notes = join(cache, 'heckler', 'installations');
    mkdirSync(notes, { recursive: true });
    writeFileSync(join(notes, 'a'), `${tags.elsewhere} ${context}`);
    writeFileSync(join(notes, 'b'), `${tags.uninstalled} ${join(context, 'gone')}`);
    await noteImageInUse(tags.replaced);
    await noteImageInUse(tags.own);
    await pruneSidecarImages(await Engine.connect(), tags.own);

    const left = await docker(['images', '--format', '{{.Repository}}:{{.Tag}}']);
    expect(names.filter((it) => left.includes(tags[it]))).toEqual(['own', 'elsewhere', 'foreign']);
  });
});
