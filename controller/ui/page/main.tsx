import { render } from 'preact';
import { App } from './app';
import { liveSource } from './source/live';
import { reportSource } from './source/report';
import { SourceContext } from './source/source';
import './styles/index.css';

render(
  <SourceContext.Provider value={reportSource() ?? liveSource()}>
    <App />
  </SourceContext.Provider>,
  document.getElementById('page') as HTMLElement,
);
