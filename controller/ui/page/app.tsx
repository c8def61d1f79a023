import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { RunResult } from '../../model/result/run';
import { STATUS_NAMES } from '../text/plans';
import { keepPlace, lastPlace, type Place, usePlace } from './links';
import { Command } from './parts/code';
import { Icon } from './parts/icon';
import { Absent, Note } from './parts/layout';
import { type PageSnapshot, ReachableContext, useSource } from './source/source';
import { CoverageView } from './views/coverage';
import { DecisionsView } from './views/decisions';
import { ExecutionView } from './views/execution';
import { Overview } from './views/overview';
import { PlansView } from './views/plans';
import { QuestionView } from './views/question';
import { RunView } from './views/run';

const TABS = [
  { name: 'Overview', views: ['', 'question'] },
  { name: 'Coverage', views: ['coverage'] },
  { name: 'Executions', views: ['plans', 'execution'] },
  { name: 'Decisions', views: ['decisions'] },
  { name: 'Run', views: ['run'] },
];

export function App(): VNode {
  const source = useSource();
  const [{ result, trouble }, setSnapshot] = useState<PageSnapshot>({});
  useLayoutEffect(() => source.follow(setSnapshot), []);
  useEffect(() => {
    document.title = result ? `${statusName(result)} · Heckler` : 'Heckler';
  }, [result]);

  // A change of view reads as a new page, to the eye and to a screen reader.
  const place = usePlace();
  const path = `${place.view}/${place.id}`;
  const main = useRef<HTMLElement>(null);
  const firstPath = useRef<string | null>(path);
  useLayoutEffect(() => {
    if (firstPath.current === path) return;
    firstPath.current = null;
    scrollTo(0, lastPlace().scrollY ?? 0);
    main.current?.focus({ preventScroll: true });
  }, [path]);

  return (
    <>
      <header class="top">
        <a class="brand" href="#/">
          <Icon name="fault" />
          Heckler
        </a>
        <nav aria-label="Views">
          {TABS.map(({ name, views }) => (
            <a href={`#/${views[0]}`} aria-current={views.includes(place.view) && 'page'}>
              {name}
            </a>
          ))}
        </nav>
        <span class="unseen" role="status">
          {result && statusName(result)}
        </span>
      </header>
      <main ref={main} tabIndex={-1} onClick={() => keepPlace({ scrollY })}>
        {trouble && trouble.code !== 'no-run' && (
          <div role="alert">
            <Note tone="inconclusive">{trouble.text}</Note>
          </div>
        )}
        <ReachableContext.Provider value={!trouble}>
          {result && <View key={path} result={result} place={place} />}
        </ReachableContext.Provider>
        {!result && trouble?.code === 'no-run' && (
          <div class="empty">
            <h1>No run yet</h1>
            <p>Start one in this project. Its results appear here as they come in.</p>
            <Command text="heckler run -- npm test" />
          </div>
        )}
      </main>
    </>
  );
}

function statusName({ state, status }: RunResult): string {
  return state === 'running' ? 'Running' : STATUS_NAMES[status];
}

function View({ result, place }: { result: RunResult; place: Place }): VNode {
  switch (place.view) {
    case '':
      return <Overview result={result} />;
    case 'question':
      return <QuestionView result={result} id={place.id} viewed={place.query.get('execution')} />;
    case 'execution':
      return <ExecutionView result={result} id={place.id} />;
    case 'coverage':
      return <CoverageView result={result} />;
    case 'plans':
      return <PlansView result={result} filter={place.query} />;
    case 'decisions':
      return <DecisionsView result={result} />;
    case 'run':
      return <RunView result={result} />;
    default:
      return <Absent title="No such view">The link may be cut short.</Absent>;
  }
}
